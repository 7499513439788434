//! Whole numbers, as people and spreadsheets write them.

use super::error::quoted;

/// Reads `8`, and also `8.0`, `8,0` and `8E+00`. `name` says what the number is for.
pub fn whole_number(name: &str, text: &str) -> Result<i64, String> {
    if let Ok(number) = text.parse().or_else(|_| text.trim().parse()) {
        return Ok(number);
    }
    let text = text.trim();
    if text.is_empty() {
        return Err(format!("{name} is missing"));
    }
    let fault = |fault: &str| Err(format!("{name} is {}, which {fault}", quoted(text)));
    match text.replace(',', ".").parse::<f64>() {
        Ok(number) if !number.is_finite() || number.fract() != 0.0 => {
            fault("is not a whole number")
        }
        Ok(number) if number.abs() > 1e15 => fault("is too large"),
        Ok(number) if number != 0.0 && (text.ends_with(".000") || text.ends_with(",000")) => {
            fault(&format!("could mean {number} or {number}000; write it in plain digits"))
        }
        Ok(number) => Ok(number as i64),
        Err(_) => fault("is not a whole number"),
    }
}

/// Reads yes or no. An empty text is no.
pub fn truth(name: &str, text: &str) -> Result<bool, String> {
    match text.trim().to_lowercase().as_str() {
        "true" | "yes" | "y" | "1" | "1.0" => Ok(true),
        "false" | "no" | "n" | "0" | "0.0" | "" => Ok(false),
        _ => Err(format!("{name} is {}, but must be true or false", quoted(text))),
    }
}

/// The one digit that a program means by `1`, `1.`, `1.000e+00` or `True`.
pub fn digit(word: &str) -> Option<char> {
    match word.as_bytes() {
        [digit @ b'0'..=b'9'] => Some(char::from(*digit)),
        [b'0'..=b'9', b'.' | b'e' | b'E', ..] => {
            let number = word.parse::<f64>().ok().filter(|number| number.fract() == 0.0)?;
            char::from_digit(number as u32, 10)
        }
        b"true" | b"True" | b"TRUE" | b"np.True" => Some('1'),
        b"false" | b"False" | b"FALSE" | b"np.False" => Some('0'),
        _ => None,
    }
}

/// Whether programs or spreadsheets write `word` where a value is missing.
pub fn is_missing(word: &str) -> bool {
    const WORDS: [&str; 9] =
        ["none", "null", "nil", "nan", "na", "n/a", "undefined", "nothing", "?"];
    WORDS.iter().any(|missing| word.eq_ignore_ascii_case(missing))
        || word.strip_prefix('#').is_some_and(|error| error.starts_with(char::is_uppercase))
}

/// `number`, clamped to the range of a board's size.
pub fn as_size(number: i64) -> u32 {
    number.clamp(0, u32::MAX.into()) as u32
}
