//! The protocol loop that the Rust adapters share.

use serde_json::{json, Value};
use std::panic::{catch_unwind, AssertUnwindSafe};

pub fn pinned_version(library: &str) -> Option<&'static str> {
    let start = format!("\n{library} = {{ version = \"=");
    let (_, pin) = include_str!("../Cargo.toml").split_once(&start)?;
    pin.split('"').next()
}

/// `answer` gets each request, and a place to keep the loaded model.
pub fn serve<Model>(answer: fn(&Value, &mut Option<Model>) -> Value) -> std::io::Result<()> {
    let mut loaded = None;
    for line in std::io::stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let mut reply = catch_unwind(AssertUnwindSafe(|| answer(&request, &mut loaded)))
            .unwrap_or_else(|_| json!({"error": "it panicked; the message is on stderr"}));
        reply["id"] = request["id"].clone();
        println!("{reply}");
    }
    Ok(())
}
