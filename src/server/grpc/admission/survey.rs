//! A first pass over a request in protobuf, which says how much memory it will take once it is decoded.
//!
//! Two bytes on the wire can take a hundred in memory, so the limit on a message's size is not enough. The
//! pass works from the descriptors, so a new method or field needs no code here.

use std::collections::HashMap;

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, FileDescriptorSet};

/// What a number takes in a struct, and what a list or a string does.
const NUMBER_BYTES: usize = 8;
const POINTER_BYTES: usize = 32;
/// Each item of a list is decoded, and then turned into one of the engine's values.
const COPIES: usize = 2;

/// The fields of one type of message.
pub struct Layout {
    /// What its struct takes, without what that points to.
    bytes: usize,
    fields: Vec<Field>,
}

struct Field {
    name: String,
    number: u32,
    is_list: bool,
    kind: Kind,
}

enum Kind {
    Number(WireType),
    Text,
    Bytes,
    Message(Layout),
}

/// The types of message, by their full names.
pub struct Types<'a>(HashMap<String, &'a DescriptorProto>);

impl<'a> Types<'a> {
    pub fn of(files: &'a FileDescriptorSet) -> Self {
        let mut types = Self(HashMap::new());
        for file in &files.file {
            types.add(&format!(".{}", file.package()), &file.message_type);
        }
        types
    }

    fn add(&mut self, scope: &str, messages: &'a [DescriptorProto]) {
        for message in messages {
            let name = format!("{scope}.{}", message.name());
            self.add(&name, &message.nested_type);
            self.0.insert(name, message);
        }
    }

    /// No request's type may contain itself.
    pub fn layout(&self, name: &str) -> Layout {
        let fields = Vec::from_iter(self.0[name].field.iter().map(|field| Field {
            name: field.name().to_owned(),
            number: field.number().cast_unsigned(),
            is_list: field.label() == Label::Repeated,
            kind: match field.r#type() {
                Type::String => Kind::Text,
                Type::Bytes => Kind::Bytes,
                Type::Message | Type::Group => Kind::Message(self.layout(field.type_name())),
                Type::Double | Type::Fixed64 | Type::Sfixed64 => {
                    Kind::Number(WireType::SixtyFourBit)
                }
                Type::Float | Type::Fixed32 | Type::Sfixed32 => {
                    Kind::Number(WireType::ThirtyTwoBit)
                }
                _ => Kind::Number(WireType::Varint),
            },
        }));
        let bytes = |field: &Field| if field.is_list { POINTER_BYTES } else { field.kind.bytes() };
        Layout { bytes: fields.iter().map(bytes).sum(), fields }
    }
}

impl Kind {
    fn bytes(&self) -> usize {
        match self {
            Self::Number(_) => NUMBER_BYTES,
            Self::Text | Self::Bytes => POINTER_BYTES,
            Self::Message(layout) => layout.bytes,
        }
    }
}

impl Layout {
    /// The bytes that `message` will take in lists and strings, or why it cannot be decoded.
    pub fn survey(&self, mut message: &[u8]) -> Result<usize, String> {
        let mut bytes = 0;
        while !message.is_empty() {
            let (number, wire_type) = decode_key(&mut message).map_err(|_| MALFORMED)?;
            match self.fields.iter().find(|field| field.number == number) {
                Some(field) => {
                    let surveyed = field.survey(wire_type, &mut message);
                    bytes += surveyed.map_err(|cause| format!("in {}, {cause}", field.name))?;
                }
                None => skip_field(wire_type, number, &mut message, DecodeContext::default())
                    .map_err(|_| MALFORMED)?,
            }
        }
        Ok(bytes)
    }
}

const MALFORMED: &str = "a value is malformed or cut short";

impl Field {
    /// Takes one value, or one packed list, from the start of `rest`.
    fn survey(&self, wire_type: WireType, rest: &mut &[u8]) -> Result<usize, String> {
        let item = if self.is_list { COPIES * self.kind.bytes() } else { 0 };
        match (&self.kind, wire_type) {
            (&Kind::Number(own), _) if wire_type == own => skip_number(own, rest).map(|()| item),
            (&Kind::Number(own), WireType::LengthDelimited) if self.is_list => {
                let mut packed = take_delimited(rest)?;
                let mut numbers = 0;
                while !packed.is_empty() {
                    skip_number(own, &mut packed)?;
                    numbers += 1;
                }
                Ok(numbers * NUMBER_BYTES)
            }
            (Kind::Text, WireType::LengthDelimited) => {
                let text = str::from_utf8(take_delimited(rest)?);
                Ok(item + text.map_err(|_| "the text is not UTF-8")?.len())
            }
            (Kind::Bytes, WireType::LengthDelimited) => Ok(item + take_delimited(rest)?.len()),
            (Kind::Message(layout), WireType::LengthDelimited) => {
                Ok(item + layout.survey(take_delimited(rest)?)?)
            }
            _ => Err("the value is of another type".to_owned()),
        }
    }
}

fn skip_number(wire_type: WireType, rest: &mut &[u8]) -> Result<(), String> {
    Ok(skip_field(wire_type, 1, rest, DecodeContext::default()).map_err(|_| MALFORMED)?)
}

fn take_delimited<'a>(rest: &mut &'a [u8]) -> Result<&'a [u8], &'static str> {
    let length = decode_varint(rest).ok().and_then(|length| usize::try_from(length).ok());
    length.and_then(|length| rest.split_off(..length)).ok_or(MALFORMED)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use prost::Message;

    use super::*;
    use crate::server::grpc::proto::{self, CheckItem, CheckRequest, Constraints, Square};

    fn layout_of_check() -> Layout {
        let files = FileDescriptorSet::decode(proto::DESCRIPTOR).unwrap();
        Types::of(&files).layout(".nqueens.v1.CheckRequest")
    }

    #[test]
    fn a_list_is_charged_at_least_what_it_takes() {
        let constraints =
            Constraints { blocked: vec![Square::default(); 50], ..Default::default() };
        let item = CheckItem { constraints: Some(constraints), ..Default::default() };
        let message = CheckRequest { items: vec![item; 100] }.encode_to_vec();
        let taken = 100 * (size_of::<CheckItem>() + 50 * size_of::<Square>());
        assert!((taken..4 * taken).contains(&layout_of_check().survey(&message).unwrap()));
    }

    #[test]
    fn it_accepts_just_what_the_decoder_does() {
        let layout = layout_of_check();
        // Small bytes are mostly tags and lengths, so that many of these messages are well formed.
        let byte = prop_oneof![3 => 0..4u8, 3 => 8..40u8, 1 => any::<u8>()];
        let config = ProptestConfig {
            cases: 20_000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        };
        proptest!(config, |(item in proptest::collection::vec(byte, 0..8))| {
            let message = [&[0x0a, item.len() as u8], &item[..]].concat();
            prop_assert_eq!(layout.survey(&message).is_ok(), CheckRequest::decode(&*message).is_ok());
        });
    }
}
