//! Messages as JSON, under the field names of the proto files.

use prost::Message;
use prost_reflect::{DynamicMessage, SerializeOptions};
use serde_json::{Map, Value, json};

use crate::cli::failure::{Failure, malformed};
use crate::cli::output;
use crate::notation::Skipped;
use crate::server::grpc::proto::DESCRIPTORS;

/// Prints `message` on one line. `name` is its type in the proto files.
pub fn print(name: &str, message: &impl Message) -> Result<(), Failure> {
    output::print(Value::Object(fields(name, message)?))
}

/// Adds a field about the lines of the input that were skipped, if there were any.
pub fn add_skipped(object: &mut Map<String, Value>, skipped: &Skipped) {
    if let Some((line, text)) = &skipped.first {
        let value = json!({"count": skipped.count, "first_line": line, "first_text": text});
        object.insert("skipped".to_owned(), value);
    }
}

/// The fields of `message`, with those that have their defaults. `name` is its type in the proto
/// files.
pub fn fields(name: &str, message: &impl Message) -> Result<Map<String, Value>, Failure> {
    let descriptor = DESCRIPTORS.get_message_by_name(&format!("nqueens.v1.{name}"));
    let mut dynamic = DynamicMessage::new(descriptor.expect("callers name a message of the API"));
    dynamic.transcode_from(message).expect("callers name the type of their message");
    // Counts are strings already, and no other number comes near a double's 2^53.
    let options = SerializeOptions::new()
        .use_proto_field_name(true)
        .skip_default_fields(false)
        .stringify_64_bit_integers(false);
    match dynamic.serialize_with_options(serde_json::value::Serializer, &options) {
        Ok(Value::Object(fields)) => Ok(fields),
        _ => Err(malformed("it has no form in JSON")),
    }
}
