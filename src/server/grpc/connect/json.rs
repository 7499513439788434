//! A request in JSON, as protobuf.
//!
//! A first pass checks two things that the parser does not. It keeps the last of two values for a field,
//! which could drop a constraint in silence. And it takes far more memory for each object and each item of a
//! list than their text does, so they are counted before it runs.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt;

use prost::Message;
use prost_reflect::{DynamicMessage, MessageDescriptor, Value};
use serde::Deserializer;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use crate::server::grpc::admission::CallPermit;
use crate::server::values::{Error, Reason};

/// What the parser takes for each object, such as a square, and how many a body may have.
const BYTES_PER_OBJECT: usize = 768;
const MAX_OBJECTS: usize = 100_000;
/// The same for the items of all lists. The largest board has a million columns.
const BYTES_PER_ITEM: usize = size_of::<Value>() + 32;
const MAX_ITEMS: usize = 1_200_000;
/// The most that a map of the API may have.
const MAX_FIELDS: usize = 1000;

/// An unknown field is refused, since a constraint that is dropped would give a wrong count.
pub fn to_protobuf(
    body: &[u8],
    descriptor: &MessageDescriptor,
    permit: &CallPermit,
) -> Result<Vec<u8>, Error> {
    let invalid = |cause: &dyn fmt::Display| {
        // It may quote any amount of the text.
        let cause = String::from_iter(cause.to_string().chars().take(300));
        let name = descriptor.name();
        Reason::InvalidJson.because(format!("the body is not a {name} in JSON: {cause}"))
    };
    // In the worst case, each byte becomes three. This takes off a byte-order mark, which files from
    // Windows have.
    if str::from_utf8(body).is_err() {
        permit.hold(4 * body.len())?;
    }
    let text = encoding_rs::UTF_8.decode(body).0;
    let text = if text.trim().is_empty() { "{}" } else { &text };
    let Counts { objects, items } = count(text).map_err(|error| invalid(&error))?;
    let objects = objects.get();
    let items = items.get();
    for (what, count, most) in
        [("objects", objects, MAX_OBJECTS), ("items in lists", items, MAX_ITEMS)]
    {
        if count > most {
            let message =
                format!("the body has {count} {what}, but may have {most}; gRPC takes more");
            return Err(Reason::MessageTooLarge.because(message));
        }
    }
    // The text itself, its strings once they are parsed, and those again in protobuf.
    permit.hold(3 * text.len() + objects * BYTES_PER_OBJECT + items * BYTES_PER_ITEM)?;
    let mut parser = serde_json::Deserializer::from_str(text);
    let message = DynamicMessage::deserialize(descriptor.clone(), &mut parser);
    Ok(message.map_err(|error| invalid(&error))?.encode_to_vec())
}

#[derive(Default)]
struct Counts {
    objects: Cell<usize>,
    items: Cell<usize>,
}

/// It fails if an object has a field twice, in either spelling.
fn count(text: &str) -> serde_json::Result<Counts> {
    let mut parser = serde_json::Deserializer::from_str(text);
    let counts = Counts::default();
    counts.deserialize(&mut parser)?;
    parser.end()?;
    Ok(counts)
}

impl<'de> DeserializeSeed<'de> for &Counts {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

macro_rules! pass_over {
    ($($visit:ident($($kind:ty)?)),*) => {$(
        fn $visit<E>(self $(, _: $kind)?) -> Result<(), E> {
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for &Counts {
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
