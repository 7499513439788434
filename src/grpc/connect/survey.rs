//! A first pass over a request, for two things that its parser does not check.
//!
//! The parser keeps the last of two values for a field, which could drop a constraint in silence. And it
//! takes far more memory for each object than its text does, so they are counted before it runs.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt;

use serde::Deserializer;
use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};

/// More than any message has.
const MAX_FIELDS: usize = 64;

/// How many objects `text` has. It fails if one has a field twice, in either spelling.
pub fn count_objects(text: &str) -> serde_json::Result<usize> {
    let (mut parser, objects) = (serde_json::Deserializer::from_str(text), Cell::new(0));
    Survey(&objects).deserialize(&mut parser)?;
    parser.end()?;
    Ok(objects.get())
}

#[derive(Clone, Copy)]
struct Survey<'a>(&'a Cell<usize>);

impl<'de> DeserializeSeed<'de> for Survey<'_> {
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

impl<'de> Visitor<'de> for Survey<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        self.0.set(self.0.get() + 1);
        let mut seen = HashSet::new();
        while let Some(name) = fields.next_key::<String>()? {
            if !seen.insert(name.replace('_', "").to_lowercase()) {
                return Err(Error::custom(format_args!("{name} is given twice")));
            } else if seen.len() > MAX_FIELDS {
                return Err(Error::custom("an object has too many fields"));
            }
            fields.next_value_seed(self)?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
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
