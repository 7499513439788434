//! Finds the numbers of a text, each with the text on both sides of it.

/// Digits that stand together, in any script.
pub struct Number<'a> {
    pub digits: &'a str,
    pub value: u32,
    /// The text since the number before, and the text up to the next.
    pub before: &'a str,
    pub after: &'a str,
}

/// The numbers of `text`, in order.
pub fn numbers_in(text: &str) -> Vec<Number<'_>> {
    let mut numbers = Vec::new();
    let (mut before, mut rest) = split_before(text, char::is_numeric);
    while !rest.is_empty() {
        let (digits, others) = split_before(rest, |it| !it.is_numeric());
        let (after, next) = split_before(others, char::is_numeric);
        // Digits of another script count as the least that so many could mean.
        let least = 10u32.saturating_pow(digits.chars().count() as u32 - 1);
        let value = digits.parse().unwrap_or(least);
        numbers.push(Number { digits, value, before, after });
        before = after;
        rest = next;
    }
    numbers
}

/// Splits `text` before the first character that `is_end`, or else at its end.
fn split_before(text: &str, is_end: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(is_end).unwrap_or(text.len()))
}
