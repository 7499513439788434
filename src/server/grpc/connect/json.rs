//! A request in JSON, as protobuf.
//!
//! A first pass checks two things that the parser does not. It keeps the last of two values for a
//! field, which could drop a constraint in silence. And it takes far more memory for each object
//! and each item of a list than their text does, so they are counted before it runs.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt;

use prost::Message;
use prost_reflect::{DynamicMessage, MessageDescriptor, Value};
use serde::Deserializer;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use crate::server::grpc::admission::CallPermit;
use crate::server::values::{Error, Reason};

/// The memory that the parser takes for each object, such as a square.
const BYTES_PER_OBJECT: usize = 768;
const MAX_OBJECTS: usize = 100_000;
/// The memory that the parser takes for each item of a list.
const BYTES_PER_ITEM: usize = size_of::<Value>() + 32;
/// The most items in all of a body's lists. The largest board has a million columns.
const MAX_ITEMS: usize = 1_200_000;
/// The most fields in one object, which is the most entries that a map of the API may have.
const MAX_FIELDS: usize = 1000;

/// Turns `body` into the protobuf of a message of type `descriptor`, and charges `permit` for the
/// memory. An unknown field is refused, since a constraint that is dropped would give a wrong
/// count.
pub fn to_protobuf(
    body: &[u8],
    descriptor: &MessageDescriptor,
    permit: &CallPermit,
) -> Result<Vec<u8>, Error> {
    let invalid = |cause: &dyn fmt::Display| {
        // The cause may quote any amount of the text.
        let cause = String::from_iter(cause.to_string().chars().take(300));
        let name = descriptor.name();
        Reason::InvalidJson.because(format!("the body is not a {name} in JSON: {cause}"))
    };
    // Each byte that is not UTF-8 may become three when the body is decoded.
    if str::from_utf8(body).is_err() {
        permit.hold(4 * body.len())?;
    }
    // This also takes off a byte-order mark, which files from Windows have.
    let (text, ..) = encoding_rs::UTF_8.decode(body);
    let text = if text.trim().is_empty() { "{}" } else { &text };
    let census = take_census(text).map_err(|error| invalid(&error))?;
    let objects = census.objects.get();
    let items = census.items.get();
    at_most(MAX_OBJECTS, "objects", objects)?;
    at_most(MAX_ITEMS, "items in lists", items)?;
    // The text is held three times: as it is, as parsed strings, and again in protobuf.
    permit.hold(3 * text.len() + objects * BYTES_PER_OBJECT + items * BYTES_PER_ITEM)?;
    let mut parser = serde_json::Deserializer::from_str(text);
    let message = DynamicMessage::deserialize(descriptor.clone(), &mut parser);
    Ok(message.map_err(|error| invalid(&error))?.encode_to_vec())
}

fn at_most(most: usize, what: &str, count: usize) -> Result<(), Error> {
    if count <= most {
        return Ok(());
    }
    let message = format!("the body has {count} {what}, but may have {most}; gRPC takes more");
    Err(Reason::MessageTooLarge.because(message))
}

/// How many objects, and items of lists, a JSON text has. It is also the visitor that counts them.
#[derive(Default)]
struct Census {
    objects: Cell<usize>,
    items: Cell<usize>,
}

/// Makes the first pass. It fails if an object has a field twice, in either spelling.
fn take_census(text: &str) -> serde_json::Result<Census> {
    let mut parser = serde_json::Deserializer::from_str(text);
    let census = Census::default();
    census.deserialize(&mut parser)?;
    parser.end()?;
    Ok(census)
}

impl<'de> DeserializeSeed<'de> for &Census {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

/// Writes methods of a visitor that accept a value and do nothing with it.
macro_rules! pass_over {
    ($($visit:ident($($kind:ty)?)),*) => {$(
        fn $visit<E>(self $(, _: $kind)?) -> Result<(), E> {
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for &Census {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        self.objects.update(|objects| objects + 1);
        let mut seen = HashSet::new();
        while let Some(name) = fields.next_key::<String>()? {
            if !seen.insert(name.replace('_', "").to_lowercase()) {
                return Err(de::Error::custom(format_args!("{name} is given twice")));
            } else if seen.len() > MAX_FIELDS {
                return Err(de::Error::custom("an object has too many fields"));
            }
            fields.next_value_seed(self)?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {
            self.items.update(|items| items + 1);
        }
        Ok(())
    }

    pass_over!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );
}
