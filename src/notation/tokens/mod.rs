//! The one tokeniser. It cuts any text into statements, and each of those into numbers, squares of
//! a drawing, words and bracketed groups. Everything else is punctuation, and stays in the gaps.

mod builder;
mod chunks;
mod fragments;
mod lexer;
mod plain;
mod statement;

pub use builder::Source;
pub use lexer::Lexer;
pub use plain::Plain;
pub use statement::{Bracket, Item, Kind, Span};
