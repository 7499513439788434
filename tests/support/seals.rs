//! Writes exports and parts as another tool would, from their description in the docs.

use std::borrow::Borrow;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// The first 8 bytes of the SHA-256 of `fields`, each with its length before it.
pub fn checksum(fields: &[&[u8]]) -> Vec<u8> {
    let mut hasher = Sha256::new();
    for field in fields {
        hasher.update((field.len() as u64).to_le_bytes());
        hasher.update(field);
    }
    hasher.finalize()[..8].to_vec()
}

/// A line that ends with its own checksum.
struct Sealed {
    line: String,
    checksum: Vec<u8>,
}

/// The line for `value`, with a new checksum in place of any that it has.
fn seal(value: &Value, salt: &[u8]) -> Sealed {
    let mut value = value.clone();
    value.as_object_mut().unwrap().shift_remove("checksum");
    let text = value.to_string();
    let content = text.strip_suffix('}').unwrap();
    let checksum = checksum(&[salt, content.as_bytes()]);
    let line = format!("{content},\"checksum\":\"{}\"}}\n", hex::encode(&checksum));
    Sealed { line, checksum }
}

/// The JSON value of each line of `file`.
pub fn values(file: &str) -> Vec<Value> {
    file.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// An export of `lines`. Each line's checksum is salted with that of the line before.
pub fn export(lines: impl IntoIterator<Item = impl Borrow<Value>>) -> String {
    let mut salt = vec![0; 8];
    let mut file = String::new();
    for value in lines {
        let sealed = seal(value.borrow(), &salt);
        file += &sealed.line;
        salt = sealed.checksum;
    }
    file
}

/// A part file of `lines`. Each record's checksum is salted with that of the header.
pub fn part(lines: &[Value]) -> String {
    let header = seal(&lines[0], &[0; 8]);
    let mut file = header.line;
    for record in &lines[1..] {
        file += &seal(record, &header.checksum).line;
    }
    file
}

/// The part `file` as a faulty machine would have written it: the value in its first record is too
/// high by `error`, and every checksum is right.
pub fn with_first_unit_raised(file: &str, error: i128) -> String {
    let mut lines = values(file);
    let value: i128 = lines[1]["value"].as_str().unwrap().parse().unwrap();
    lines[1]["value"] = (value + error).to_string().into();
    part(&lines)
}

/// The part `file` with its first record raised by 8, which no test of a total's remainder sees.
pub fn with_a_wrong_unit(file: &str) -> String {
    with_first_unit_raised(file, 8)
}

/// An export that gives the empty board `n` this `count`.
pub fn export_of(n: usize, count: u128, cpu_seconds: u64) -> String {
    export_with([result(vec![".".repeat(n); n], count, cpu_seconds)])
}

/// An export of so many problems of n = 11. Each has a closed row, and so no solution.
pub fn large_export(results: u32) -> String {
    export_with((0..results).map(|number| {
        let row =
            |bits: u32| (0..11).map(|at| if bits >> at & 1 == 1 { '#' } else { '.' }).collect();
        // The closed row and corner leave no two problems symmetric.
        let rows = [!0, 1, 0, number, number >> 11, number >> 22, 0, 0, 0, 0, 0];
        result(rows.map(row).into(), 0, 0)
    }))
}

/// An export's line for the count of `matrix`.
fn result(matrix: Vec<String>, count: u128, cpu_seconds: u64) -> Value {
    let provenance = json!({
        "method": "hearsay", "kernel": "none", "program_version": "0", "computed_at_unix_ms": 0,
        "cpu_microseconds": cpu_seconds * 1_000_000, "confirmations": 0, "double_checked": false,
        "spot_checks": 0, "disagreements": 0, "imported": false,
    });
    json!({"line": "result", "kind": "count", "n": matrix.len(), "matrix": matrix,
           "count": count.to_string(), "provenance": provenance})
}

fn export_with(results: impl IntoIterator<Item = Value, IntoIter: ExactSizeIterator>) -> String {
    let results = results.into_iter();
    let end = json!({"line": "end", "results": results.len()});
    export(
        [json!({"format": "nqueens-cache", "version": 1})].into_iter().chain(results).chain([end]),
    )
}
