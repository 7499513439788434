//! A first pass over a request in protobuf, which says how much memory it will take once it is
//! decoded.
//!
//! Two bytes on the wire can take a hundred in memory, so the limit on a message's size is not
//! enough. The pass works from the descriptors, so a new method or field needs no code here.

use std::collections::HashMap;

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, FieldDescriptorProto, FileDescriptorSet};

/// What a number takes in a struct.
const NUMBER_BYTES: usize = 8;
/// What a list or a string takes in a struct, without its contents.
const POINTER_BYTES: usize = 32;
/// Each item of a list is decoded, and then turned into one of the engine's values.
const COPIES: usize = 2;

const MALFORMED: &str = "a value is malformed or cut short";

/// The fields of one type of message.
pub struct MessageLayout {
    /// What its struct takes, without what that points to.
    bytes: usize,
    fields: Vec<Field>,
}

/// One field of a type of message.
struct Field {
    name: String,
    number: u32,
    is_list: bool,
    kind: FieldKind,
}

/// What a field holds, or each of its items if it is a list.
enum FieldKind {
    Number(WireType),
    Text,
    Bytes,
    Message(MessageLayout),
}

/// The types of message, by their full names.
pub struct MessageTypes<'a>(HashMap<String, &'a DescriptorProto>);

impl<'a> MessageTypes<'a> {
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

    /// The layout of the type with this full name. The type must not contain itself, or this would
    /// never end.
    pub fn layout(&self, name: &str) -> MessageLayout {
        let fields = Vec::from_iter(self.0[name].field.iter().map(|field| Field {
            name: field.name().to_owned(),
            number: field.number().cast_unsigned(),
            is_list: field.label() == Label::Repeated,
            kind: self.kind_of(field),
        }));
        let bytes = |field: &Field| if field.is_list { POINTER_BYTES } else { field.kind.bytes() };
        MessageLayout { bytes: fields.iter().map(bytes).sum(), fields }
    }

    fn kind_of(&self, field: &FieldDescriptorProto) -> FieldKind {
        match field.r#type() {
            Type::String => FieldKind::Text,
            Type::Bytes => FieldKind::Bytes,
            Type::Message | Type::Group => FieldKind::Message(self.layout(field.type_name())),
            Type::Double | Type::Fixed64 | Type::Sfixed64 => {
                FieldKind::Number(WireType::SixtyFourBit)
            }
            Type::Float | Type::Fixed32 | Type::Sfixed32 => {
                FieldKind::Number(WireType::ThirtyTwoBit)
            }
            _ => FieldKind::Number(WireType::Varint),
        }
    }
}

impl FieldKind {
    /// What one value takes in a struct or a list.
    fn bytes(&self) -> usize {
        match self {
            Self::Number(_) => NUMBER_BYTES,
            Self::Text | Self::Bytes => POINTER_BYTES,
            Self::Message(layout) => layout.bytes,
        }
    }
}

impl MessageLayout {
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

impl Field {
    /// Takes one value, or one packed list, from the start of `rest`, and gives the bytes that it
    /// will take outside its message's struct.
    fn survey(&self, wire_type: WireType, rest: &mut &[u8]) -> Result<usize, String> {
        let item = if self.is_list { COPIES * self.kind.bytes() } else { 0 };
        match (&self.kind, wire_type) {
            (&FieldKind::Number(own), _) if wire_type == own => {
                skip_number(own, rest).map(|()| item)
            }
            (&FieldKind::Number(own), WireType::LengthDelimited) if self.is_list => {
                let mut packed = take_delimited(rest)?;
                let mut numbers = 0;
                while !packed.is_empty() {
                    skip_number(own, &mut packed)?;
                    numbers += 1;
                }
                Ok(numbers * NUMBER_BYTES)
            }
            (FieldKind::Text, WireType::LengthDelimited) => {
                let text = str::from_utf8(take_delimited(rest)?);
                Ok(item + text.map_err(|_| "the text is not UTF-8")?.len())
            }
            (FieldKind::Bytes, WireType::LengthDelimited) => Ok(item + take_delimited(rest)?.len()),
            (FieldKind::Message(layout), WireType::LengthDelimited) => {
                Ok(item + layout.survey(take_delimited(rest)?)?)
            }
            _ => Err("the value is of another type".to_owned()),
        }
    }
}

fn skip_number(wire_type: WireType, rest: &mut &[u8]) -> Result<(), String> {
    Ok(skip_field(wire_type, 1, rest, DecodeContext::default()).map_err(|_| MALFORMED)?)
}

/// Takes a length, and then that many bytes, from the start of `rest`.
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

    fn layout_of_check() -> MessageLayout {
        let files = FileDescriptorSet::decode(proto::DESCRIPTOR).unwrap();
        MessageTypes::of(&files).layout(".nqueens.v1.CheckRequest")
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
