//! Folds the Unicode variants of a character into one form, before anything reads the text.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// Makes full-width digits and commas, and their like, into plain ones.
#[inline]
pub fn fold(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { String::from_iter(text.nfkc()).into() }
}
