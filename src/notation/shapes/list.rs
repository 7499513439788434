//! A column for each row, in any brackets or none: `2 4 1 3`, `[1, 3, 0, 2]`. Or as variables:
//! `Q_2 = 3`.

use super::part::{List, Setting, Variable};
use crate::notation::number::{is_missing, whole_number};
use crate::notation::place::Numbering;
use crate::notation::tokens::{Bracket, Item, Kind, Span};
use crate::notation::vocabulary::{self, Axis, Sense, sense};

/// Whether `item` is a number, or stands where one is missing.
pub fn is_entry(item: &Item) -> bool {
    match item.kind() {
        Kind::Number => true,
        Kind::Word | Kind::Decoration => is_missing(item.text()),
        _ => false,
    }
}

/// Reads each item of `span` as a column.
pub fn of(span: &Span, setting: Setting) -> List {
    let column = |(at, item): (usize, Item)| {
        let follows_empty_entry =
            at > 0 && item.gap().len() > 1 && item.gap().matches(',').count() > 1;
        if follows_empty_entry {
            Err("a column is missing".to_owned())
        } else {
            whole_number("a column", item.text())
        }
    };
    let columns: Result<Vec<_>, _> = span.clone().enumerate().map(column).collect();
    let entries =
        columns.is_err().then(|| Vec::from_iter(span.clone().map(|it| it.text())).join(" "));
    // Only the layout that `solve` writes has a custom.
    let is_plain = setting != Setting::Bracketed && !span.text().contains(',');
    let numbering = if is_plain { Numbering::Custom(1) } else { Numbering::Unstated };
    List {
        length: span.clone().count(),
        columns,
        numbering,
        setting,
        is_open: span.last_gap().contains(','),
        label: 0,
        is_tabled: false,
        entries: entries.unwrap_or_default(),
    }
}

/// The API's `columns`, which count from 0.
pub fn of_api(span: &Span) -> List {
    List { numbering: Numbering::Format(0), ..of(span, Setting::Bracketed) }
}

/// The list that is all of `span`, if it is as `solve` writes it. This is only a quick way to `of`.
pub fn plain(span: &Span) -> Option<List> {
    let mut columns = Vec::with_capacity(32);
    for item in span.clone() {
        let plain_gap = if columns.is_empty() { "" } else { " " };
        let is_plain = item.kind() == Kind::Number && item.gap() == plain_gap;
        columns.push(item.text().parse().ok().filter(|_| is_plain)?);
    }
    // With more zeros and ones it may be a row, and with more digits a board of rows.
    let is_list = columns.len() > 3
        && 2 * columns.iter().filter(|&&it| it < 2).count() <= columns.len()
        && columns.iter().all(|&it| it < 1000);
    let setting = Setting::Alone { is_indented: false };
    (is_list && span.last_gap().is_empty())
        .then(|| List { setting, ..List::new(columns, Numbering::Custom(1)) })
}

/// Whether all that a bracket holds is meant as a list of columns, though some are no numbers.
pub fn fills(content: &Span, bracket: Bracket) -> bool {
    let mut length = 0;
    let mut entries = 0;
    let mut has_commas = true;
    for item in content.clone() {
        if item.is_group() || item.kind() == Kind::Colon {
            return false;
        }
        has_commas &= length == 0 || item.gap().contains(',');
        length += 1;
        entries += usize::from(is_entry(&item) && !is_measure(&item));
    }
    let may_have_slips = has_commas && length > 2;
    match bracket {
        Bracket::Round => {
            length > 2 && (entries == length || may_have_slips && 2 * entries > length)
        }
        _ => {
            let is_list_with_slips = || {
                may_have_slips && (entries > 0 || content.clone().all(|it| it.text().len() == 1))
            };
            length > 1 && (entries == length || is_list_with_slips())
        }
    }
}

/// Whether `item` has a fraction, as a time or a rate does. That is no slip for a column.
fn is_measure(item: &Item) -> bool {
    item.kind() == Kind::Number && item.text().contains('.') && item.whole_number().is_none()
}

/// Takes three or more numbers that start `rest`. `is_first` if no word stands before them but a
/// label.
pub fn take_numbers<'a>(rest: &mut Span<'a>, is_first: bool) -> Option<Span<'a>> {
    rest.first().filter(is_entry)?;
    let is_pause = |it: Item| it.is_group() || matches!(it.kind(), Kind::Colon | Kind::Newline);
    let mut after = rest.clone();
    let numbers = after.take_before(|it| !is_entry(it));
    // With a slip in it, as in `2 4 x 3`, a list must be all that is left of the line.
    if is_first && after.first().is_some_and(|it| !is_pause(it)) {
        let mut end = rest.clone();
        let all = end.take_before(|it| is_pause(*it));
        // One number makes up for a stray character, and three for a word or a dash.
        let weigh = |it: Item| match it.text().chars().nth(1) {
            _ if is_entry(&it) => 1,
            None if it.text() != "-" => -1,
            _ => -3,
        };
        let is_list = all.clone().count() > 3 && all.clone().map(weigh).sum::<i64>() >= 0;
        if is_list
            && all.clone().last().is_some_and(|it| is_entry(&it))
            && end.accept(Kind::Colon).is_none()
        {
            *rest = end;
            return Some(all);
        }
    }
    let length = numbers.clone().count();
    if length <= 2 || 2 * numbers.clone().filter(is_measure).count() >= length {
        return None;
    }
    *rest = after;
    Some(numbers)
}

/// `span` without a number that is set apart before a list or a row: `1.`, `1)`, `1 -`, or one
/// before a gap that is unlike the others.
pub fn without_index<'a>(span: &Span<'a>) -> Span<'a> {
    let mut rest = span.clone();
    let Some((index, next)) = rest.accept(Kind::Number).zip(rest.first()) else {
        return span.clone();
    };
    if next.gap() == " " && next.kind() == Kind::Number && !index.text().ends_with('.') {
        return span.clone();
    }
    let is_wide = |gap: &str| gap.contains(['\t', '|', ')']) || gap.len() > 3;
    let has_dash = rest.clone().filter(|it| it.text() == "-").count() == 1
        && rest.clone().nth(1).is_some_and(|it| it.kind() == Kind::Number && it.text() != "0")
        && rest.next_if(|it| it.text() == "-").is_some();
    let is_apart = has_dash
        || (index.text().ends_with('.') && !next.text().ends_with('.'))
        || (is_wide(next.gap()) && !rest.clone().skip(1).any(|it| is_wide(it.gap())));
    // Only `1.` and `1)` are sure enough to stand before a mere pair.
    let is_numbered = index.text().ends_with('.') || next.gap().contains(')');
    let least_items = if is_numbered { 2 } else { 3 };
    if is_apart && rest.clone().nth(least_items - 1).is_some() { rest } else { span.clone() }
}

/// Takes `Q_2 = 3`, `q[2] = 3` or `Row 2: 3`. If it `is_member` of an object, `2: 3` will do.
pub fn take_variable(rest: &mut Span, is_member: bool) -> Option<Variable> {
    let mut ahead = rest.clone();
    let name = ahead.next()?;
    // Most words are ruled out by this alone: a colon follows the name, or its index.
    ahead.clone().take(2).find(|it| it.kind() == Kind::Colon)?;
    let index = match vocabulary::variable(name.content().text()) {
        Some(variable) => variable.row,
        None if is_member && name.kind() == Kind::Number => name.whole_number()?,
        None if !vocabulary::is_variable(name.text()) => return None,
        None => {
            let index = ahead.next()?;
            // In `Column 2: 3` the value is a row, and in `Q(8) = 92` it is a count.
            let is_other = match index.kind() {
                Kind::Group(bracket) => bracket == Bracket::Round && name.text() == "Q",
                _ => sense(name.text()) == Sense::Line(Axis::Column),
            };
            index.content().exactly::<1>().filter(|_| !is_other)?[0].whole_number()?
        }
    };
    ahead.accept(Kind::Colon)?;
    ahead.next_if(|it| sense(it.text()) == Sense::Line(Axis::Column));
    let value = ahead.next_if(is_entry)?;
    // Another number makes it a labelled list, unless that number is the next label.
    let mut next = ahead.clone();
    if next.accept(Kind::Number).is_some() && next.accept(Kind::Colon).is_none() {
        return None;
    }
    *rest = ahead;
    Some(Variable { index, value: value.whole_number() })
}
