//! Writes exports and parts as another tool would, from their description in the docs.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// The line for `value`, and its checksum.
fn seal(value: &Value, salt: &[u8]) -> (String, Vec<u8>) {
    let mut value = value.clone();
    value.as_object_mut().unwrap().shift_remove("checksum");
    let text = value.to_string();
    let content = text.strip_suffix('}').unwrap();
    let mut hasher = Sha256::new();
    for field in [salt, content.as_bytes()] {
        hasher.update((field.len() as u64).to_le_bytes());
        hasher.update(field);
    }
    let checksum = hasher.finalize()[..8].to_vec();
    (format!("{content},\"checksum\":\"{}\"}}\n", hex::encode(&checksum)), checksum)
}

pub fn values(file: &str) -> Vec<Value> {
    file.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Each line is salted with the one before.
pub fn export(lines: &[Value]) -> String {
    let mut salt = vec![0; 8];
    let line = |value| {
        let line;
        (line, salt) = seal(value, &salt);
        line
    };
    lines.iter().map(line).collect()
}

/// Each record is salted with the header.
pub fn part(lines: &[Value]) -> String {
    let (header, salt) = seal(&lines[0], &[0; 8]);
    lines[1..].iter().fold(header, |file, line| file + &seal(line, &salt).0)
}

/// An export that gives the empty board `n` this `count`.
pub fn export_of(n: usize, count: u128, cpu_seconds: u64) -> String {
    let provenance = json!({
        "method": "hearsay", "kernel": "none", "program_version": "0", "computed_at_unix_ms": 0,
        "cpu_microseconds": cpu_seconds * 1_000_000, "confirmations": 0, "double_checked": false,
        "spot_checks": 0, "disagreements": 0, "imported": false,
    });
    export(&[
        json!({"format": "nqueens-cache", "version": 1}),
        json!({"line": "result", "kind": "count", "n": n, "matrix": vec![".".repeat(n); n],
               "count": count.to_string(), "provenance": provenance}),
        json!({"line": "end", "results": 1}),
    ])
}
