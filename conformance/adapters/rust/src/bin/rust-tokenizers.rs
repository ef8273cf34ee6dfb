//! An adapter for rust_tokenizers.

use adapter::{pinned_version, serve};
use rust_tokenizers::error::TokenizerError;
use rust_tokenizers::tokenizer::{
    BertTokenizer, Gpt2Tokenizer, SentencePieceBpeTokenizer, SentencePieceTokenizer, Tokenizer,
};
use rust_tokenizers::vocab::Vocab;
use serde_json::{json, Value};

type Encode = Box<dyn Fn(&str) -> Vec<i64>>;

fn encoder<V: Vocab>(tokenizer: impl Tokenizer<V> + 'static) -> Encode {
    Box::new(move |text| tokenizer.convert_tokens_to_ids(&tokenizer.tokenize(text)))
}

/// Each of its tokenizers has its special tokens and options built in, and it does not read
/// a .model's type. So it takes the stock models that those were written for.
fn load(request: &Value) -> Result<Option<Encode>, TokenizerError> {
    let text = |key| request.pointer(key).and_then(Value::as_str).unwrap_or("");
    let path = text("/path");
    let lowercase = request["options"]["lowercase"] == true;
    Ok(Some(match text("/model") {
        "bert-base-uncased" | "bert-base-cased" | "bert-base-multilingual-cased" => {
            encoder(BertTokenizer::from_file(path, lowercase, lowercase)?)
        }
        "gpt2" => encoder(Gpt2Tokenizer::from_file(
            path,
            text("/options/merges_path"),
            false,
        )?),
        "xlmr-fairseq" | "xlm-roberta-base" | "t5-small" => {
            encoder(SentencePieceTokenizer::from_file(path, false)?)
        }
        "mistral-v1" => encoder(SentencePieceBpeTokenizer::from_file(path, false)?),
        _ => return Ok(None),
    }))
}

fn answer(request: &Value, loaded: &mut Option<Encode>) -> Value {
    match (request["op"].as_str(), &loaded) {
        (Some("hello"), _) => json!({
            "protocol": 1, "name": "rust_tokenizers", "version": pinned_version("rust_tokenizers"),
            "formats": ["vocab_txt", "vocab_merges", "sentencepiece"], "features": ["added_tokens"],
        }),
        (Some("load"), _) => match load(request) {
            Ok(None) => json!({"unsupported": "its options and special tokens are built in"}),
            Ok(encode) => {
                *loaded = encode;
                json!({})
            }
            Err(error) => json!({"error": error.to_string()}),
        },
        (Some("encode"), Some(encode)) => {
            let texts = request["texts"].as_array().into_iter().flatten();
            json!({"ids": texts.filter_map(Value::as_str).map(encode).collect::<Vec<_>>()})
        }
        _ => json!({"error": "unknown op, or no model is loaded"}),
    }
}

fn main() -> std::io::Result<()> {
    serve(answer)
}
