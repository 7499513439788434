//! Numbers that are known to be no square: dates, times of day, decimals, versions, digests, and
//! `8x8`.

use super::numbers::Number;

/// What is known of a number from the text around it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    /// It is part of something that is no square.
    Known,
    /// It ends a time such as `9:30`, which is also a square on boards from this size.
    TimeOrSquare(u32),
    Unknown,
}

/// The meaning of each of `numbers`, which are all those of a text.
pub fn meanings(numbers: &[Number]) -> Vec<Meaning> {
    let has_year = numbers.iter().any(is_year);
    let mut meanings = Vec::with_capacity(numbers.len());
    while let rest @ [first, ..] = &numbers[meanings.len()..] {
        let is_fraction = first.before == "." && meanings.last() == Some(&Meaning::Known);
        let chain = chain(rest);
        // Each test gives how many numbers it accounts for, and the longest match wins.
        let lengths = [digest(rest), formula(chain), size(rest), date_in_words(rest, has_year)];
        let known = lengths.into_iter().max().unwrap_or(0);
        match chain {
            _ if known > 0 => meanings.extend(std::iter::repeat_n(Meaning::Known, known)),
            _ if is_fraction => meanings.push(Meaning::Known),
            [hour, minute] if is_time(chain) => {
                meanings.extend([Meaning::Known, meaning_of_time(hour, minute, has_year)]);
            }
            // No part of a chain such as `2.4.1.3` is a decimal.
            _ => meanings.extend(chain.iter().map(|_| Meaning::Unknown)),
        }
    }
    meanings
}

/// A time without seconds could be a square, unless it has a leading zero, am or pm, or a year
/// beside it.
fn meaning_of_time(hour: &Number, minute: &Number, has_year: bool) -> Meaning {
    let is_padded = hour.digits.starts_with('0') || minute.digits.starts_with('0');
    let suffix = minute.after.trim_start().get(..2).unwrap_or_default();
    let has_suffix = suffix.eq_ignore_ascii_case("am") || suffix.eq_ignore_ascii_case("pm");
    if is_padded || has_suffix || has_year {
        Meaning::Known
    } else {
        Meaning::TimeOrSquare(hour.value.max(minute.value))
    }
}

/// The first of `numbers`, and those that one and the same mark joins to it.
fn chain<'a>(numbers: &'a [Number<'a>]) -> &'a [Number<'a>] {
    let mark = numbers[0].after;
    let is_joined = |next: &&Number| next.before == mark && [".", ":", "-", "/"].contains(&mark);
    &numbers[..1 + numbers[1..].iter().take_while(is_joined).count()]
}

fn is_year(number: &Number) -> bool {
    number.digits.len() == 4 && (1800..2200).contains(&number.value)
}

fn is_time(chain: &[Number]) -> bool {
    let is_sixtieths = |it: &Number| it.digits.len() == 2 && it.value < 60;
    chain[0].after == ":" && chain[0].value <= 24 && chain[1..].iter().all(is_sixtieths)
}

/// The length of `chain`, if it is a decimal, a version, a date, or a time with seconds.
fn formula(chain: &[Number]) -> usize {
    let is_known = match (chain[0].after, chain) {
        (".", [_, _] | [_, _, _]) => true,
        (".", [first, _, _, _]) => first.before.ends_with(['v', 'V']),
        ("-" | "/", [first, last]) => is_year(first) || is_year(last),
        ("-" | "/", [first, _, last]) => is_year(first) || is_year(last) || last.digits.len() == 2,
        (":", [_, _, _]) => is_time(chain),
        _ => false,
    };
    if is_known { chain.len() } else { 0 }
}

/// How many of `numbers` start a size with equal sides, such as `8x8`: two or none.
fn size(numbers: &[Number]) -> usize {
    match numbers {
        [rows, columns, ..]
            if rows.digits == columns.digits && ["x", "X", "×"].contains(&rows.after.trim()) =>
        {
            2
        }
        _ => 0,
    }
}

/// How many of `numbers` start a date in words. That is one for the day of `5 March 2026` or
/// `Mar 5 10:30:15 2026`, and three for all of `2026年3月5日`.
fn date_in_words(numbers: &[Number], has_year: bool) -> usize {
    let is_one_letter = |text: &str| {
        let mut letters = text.trim_end().chars();
        letters.next().is_some_and(|it| it.is_alphabetic() && !it.is_ascii())
            && letters.next().is_none()
    };
    let is_plain = |text: &str| {
        text.len() <= 24 && text.chars().all(|it| it.is_alphabetic() || " .,-/".contains(it))
    };
    match numbers {
        [year, month, _, ..]
            if is_year(year) && [year, month].iter().all(|it| is_one_letter(it.after)) =>
        {
            3
        }
        [day, next, ..] if has_year && (1..=31).contains(&day.value) && is_plain(day.after) => {
            let is_before_time = next.after == ":" && day.after.trim().is_empty();
            // In `2, 5 March 2026` the day could be half of a square, and so could that of
            // `b4, 2026`.
            let stands_apart = day.before.is_empty()
                || day.before.contains(char::is_alphabetic)
                    && !day.before.ends_with(char::is_alphabetic)
                || day.before.len() > 1
                    && day.after.contains(char::is_alphabetic)
                    && day.before.ends_with(' ');
            usize::from((is_year(next) || is_before_time) && stands_apart)
        }
        _ => 0,
    }
}

/// How many numbers lie within the digest or the UUID that `numbers` start in. Squares that are run
/// together, as in `a1b5c8d6`, have one letter and one digit in turn.
fn digest(numbers: &[Number]) -> usize {
    let is_hex = |it: char| matches!(it, 'a'..='f' | '-');
    let inner =
        numbers[1..].iter().take(40).take_while(|next| next.before.chars().all(is_hex)).count();
    let word = &numbers[..=inner];
    let letters = |it: &Number| it.before.bytes().filter(u8::is_ascii_alphabetic).count();
    let length: usize = word.iter().map(|it| it.digits.len()).sum::<usize>()
        + word[1..].iter().map(letters).sum::<usize>();
    let has_letters = word[1..].iter().any(|it| letters(it) > 0);
    let is_irregular =
        word.iter().any(|it| it.digits.len() > 2) || word[1..].iter().any(|it| letters(it) > 1);
    if has_letters && is_irregular && length >= 5 { word.len() } else { 0 }
}
