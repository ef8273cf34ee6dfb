//! An adapter for shimmytok.

use adapter::{pinned_version, serve};
use serde_json::{from_value, json, Value};
use shimmytok::{EncodeOptions, Error, TokenId, Tokenizer};

type Reply = Result<Value, Box<dyn std::error::Error>>;

fn encode(tokenizer: &Tokenizer, request: &Value) -> Reply {
    let options = EncodeOptions::with_parse_special(
        request["add_special_tokens"] == true,
        request["literal_special_tokens"] != true,
    );
    let mut ids = Vec::new();
    for text in from_value::<Vec<String>>(request["texts"].clone())? {
        ids.push(tokenizer.encode_with_options(&text, &options)?);
    }
    Ok(json!({"ids": ids}))
}

fn decode(tokenizer: &Tokenizer, request: &Value) -> Reply {
    let mut texts = Vec::new();
    for ids in from_value::<Vec<Vec<TokenId>>>(request["ids"].clone())? {
        texts.push(tokenizer.decode(&ids, request["skip_special_tokens"] == true)?);
    }
    Ok(json!({"texts": texts}))
}

/// Its way to stream is `decode_single`, which keeps no state. So nothing is left to flush.
fn stream(tokenizer: &Tokenizer, request: &Value) -> Reply {
    let mut streams = Vec::new();
    for ids in from_value::<Vec<Vec<TokenId>>>(request["ids"].clone())? {
        let mut chunks = Vec::new();
        for id in ids {
            chunks.push(tokenizer.decode_single(id, request["skip_special_tokens"] == true)?);
        }
        chunks.push(String::new());
        streams.push(chunks);
    }
    Ok(json!({"chunks": streams}))
}

fn load(request: &Value, loaded: &mut Option<Tokenizer>) -> Reply {
    *loaded = match Tokenizer::from_gguf_file(request["path"].as_str().unwrap_or("")) {
        Err(error @ Error::UnsupportedModel(_)) => {
            return Ok(json!({"unsupported": error.to_string()}))
        }
        result => Some(result?),
    };
    Ok(json!({}))
}

fn answer(request: &Value, loaded: &mut Option<Tokenizer>) -> Value {
    match (request["op"].as_str(), &loaded) {
        (Some("hello"), _) => Ok(json!({
            "protocol": 1, "name": "shimmytok", "version": pinned_version("shimmytok"),
            "formats": ["gguf"],
            "features": ["added_tokens", "literal_special_tokens", "bos_eos", "decode", "stream"],
        })),
        (Some("load"), _) => load(request, loaded),
        (Some("encode"), Some(tokenizer)) => encode(tokenizer, request),
        (Some("decode"), Some(tokenizer)) => decode(tokenizer, request),
        (Some("stream"), Some(tokenizer)) => stream(tokenizer, request),
        _ => Err("unknown op, or no model is loaded".into()),
    }
    .unwrap_or_else(|error| json!({"error": error.to_string()}))
}

fn main() -> std::io::Result<()> {
    serve(answer)
}
