//! A tokcert adapter: one JSON request a line on stdin, one JSON reply a line on stdout.

use serde_json::{json, Value};
use std::panic::{catch_unwind, AssertUnwindSafe};

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;
type Encode = Box<dyn FnMut(&str) -> Outcome<Vec<u32>>>;

// ---- YOUR TOKENIZER: change this part only ----
const NAME: &str = "my-tokenizer";
const VERSION: &str = "0.1.0";
// Or vocab_merges, sentencepiece, tokenizer_json, tiktoken, tekken, gguf, model_folder.
const FORMATS: &[&str] = &["vocab_txt"];
// Such as "decode", "stream" or "literal_special_tokens": see docs/write-an-adapter.md.
const FEATURES: &[&str] = &[];

/// Return a function from a text to its ids, with no [CLS], <s> or the like added.
/// Return `None` for a model or an option that your library does not offer.
/// This stand-in looks up whole words, so it runs, and fails.
fn load(_format: &str, path: &str, options: &Value) -> Outcome<Option<Encode>> {
    if options["basic_tokenization"] == false {
        return Ok(None);
    }
    let content = std::fs::read_to_string(path)?;
    let ids: std::collections::HashMap<_, _> = content.lines().map(String::from).zip(0..).collect();
    let unknown = *ids
        .get(string(&options["unk_token"])?)
        .ok_or("no unknown token")?;
    Ok(Some(Box::new(move |text| {
        let words = text.split(' ').filter(|word| !word.is_empty());
        Ok(words
            .map(|word| *ids.get(word).unwrap_or(&unknown))
            .collect())
    })))
}
/// Answer a request that only a declared feature brings: `decode`, `stream`, or an `encode`
/// with a flag, pairs or `want`. Return the reply's keys, as spec/protocol.md has them.
fn answer_feature(request: &Value) -> Outcome<Value> {
    Err(format!("{} is not written yet", request["op"]).into())
}

// ---- end of your part ----

fn string(value: &Value) -> Outcome<&str> {
    Ok(value.as_str().ok_or("expected a string")?)
}

fn is_plain(request: &Value) -> bool {
    let extras = ["literal_special_tokens", "pairs", "want"];
    request["add_special_tokens"] == false && extras.iter().all(|key| request[key].is_null())
}

fn answer(request: &Value, loaded: &mut Option<Encode>) -> Outcome<Value> {
    match string(&request["op"])? {
        "hello" => Ok(json!({
            "protocol": 1, "name": NAME, "version": VERSION, "formats": FORMATS, "features": FEATURES,
        })),
        "load" => {
            let (format, path) = (string(&request["format"])?, string(&request["path"])?);
            *loaded = load(format, path, &request["options"])?;
            Ok(match loaded {
                Some(_) => json!({}),
                None => json!({"unsupported": "this model or its options are not offered"}),
            })
        }
        "encode" if is_plain(request) => {
            let encode = loaded.as_mut().ok_or("no model is loaded")?;
            let texts = request["texts"].as_array().ok_or("expected texts")?;
            let ids: Outcome<Vec<_>> = texts.iter().map(|text| encode(string(text)?)).collect();
            Ok(json!({"ids": ids?}))
        }
        _ => answer_feature(request),
    }
}

fn main() -> Outcome<()> {
    let mut loaded = None;
    for line in std::io::stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let mut reply = catch_unwind(AssertUnwindSafe(|| answer(&request, &mut loaded)))
            .unwrap_or_else(|_| Err("it panicked; the message is on stderr".into()))
            .unwrap_or_else(|error| json!({"error": error.to_string()}));
        reply["id"] = request["id"].clone();
        println!("{reply}");
    }
    Ok(())
}
