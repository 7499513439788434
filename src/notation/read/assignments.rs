//! Named values: CSPLib's parameter files (`letting n = 8`) and MiniZinc data (`n = 8;`).

use super::literal::{Scanner, Value};
use crate::board::Diagonal;
use crate::notation::draft::Mark;
use crate::notation::error::{OnLine, quoted};
use crate::notation::{Draft, ParseError};

const NAMES: [&str; 5] = ["n", "blocks", "init", "numdiags", "diags"];

pub fn starts(text: &str) -> bool {
    let mut scanner = Scanner::new(text, 1);
    let word = scanner.word("a name").map(str::to_lowercase);
    word.is_ok_and(|word| word == "letting" || word == "language" || scanner.accept("="))
}

pub fn read(text: &str) -> Result<Draft, ParseError> {
    let [n, blocks, init, numdiags, diags] = values(text)?;
    let n = n.ok_or_else(|| ParseError::at(1, "the file does not give n, the board's size"))?;
    let mut draft = Draft::new(n.number("n")?).on_line(n.line)?;
    if let (Some(_), Some(init)) = (&blocks, &init) {
        return Err(init.error("init counts from 0 and blocks from 1, so a file holds only one"));
    }
    for (name, list, mark, first) in
        [("blocks", blocks, Mark::Blocked, 1), ("init", init, Mark::Queen, 0)]
    {
        let Some(list) = list else { continue };
        for square in list.list(name)? {
            draft.mark(mark, square.pair(name)?, first).on_line(square.line)?;
        }
    }
    let diags = diags.as_ref().map_or(Ok(&[][..]), |diags| diags.list("diags"))?;
    if let Some(numdiags) = numdiags {
        let (stated, listed) = (numdiags.number("numdiags")?, diags.len());
        if stated != listed as i64 {
            return Err(numdiags.error(format!("numdiags is {stated}, but diags lists {listed}")));
        }
    }
    for item in diags {
        let diagonal = diagonal(item.pair("diags")?, draft.n().into());
        diagonal.and_then(|diagonal| draft.exclude(diagonal)).on_line(item.line)?;
    }
    Ok(draft)
}

/// The value of each of `NAMES`. Any other name is refused, since it may be a constraint.
fn values(text: &str) -> Result<[Option<Value<'_>>; 5], ParseError> {
    let mut scanner = Scanner::new(text, 1);
    let mut values = [const { None }; 5];
    if scanner.accept("language") {
        scanner.skip_line();
    }
    while !scanner.is_at_end() {
        let fault = |cause: String| Err(ParseError::at(scanner.line(), cause));
        let mut ahead = scanner.clone();
        let mut name = ahead.word("a name")?.to_lowercase();
        let is_essence = name == "letting";
        if is_essence {
            name = ahead.word("a name")?.to_lowercase();
        }
        let Some(index) = NAMES.iter().position(|&known| known == name) else {
            return fault(format!("{} is none of {}", quoted(&name), NAMES.join(", ")));
        };
        if values[index].is_some() {
            return fault(format!("{name} is given twice"));
        }
        if !is_essence && matches!(name.as_str(), "blocks" | "init") {
            return fault(format!(
                "it is unclear whether {name} counts from 0 or 1; \
                 'letting blocks' counts from 1, and 'letting init' from 0"
            ));
        }
        scanner = ahead;
        if !scanner.accept("be") {
            scanner.expect("=")?;
        }
        values[index] = Some(scanner.value()?);
        scanner.accept(";");
    }
    Ok(values)
}

fn diagonal([index, kind]: [i64; 2], n: i64) -> Result<Diagonal, String> {
    let last = 2 * n - 2;
    match kind {
        0 | 1 if !(0..=last).contains(&index) => {
            Err(format!("[{index}, {kind}] is off the board, whose diagonals run from 0 to {last}"))
        }
        0 => Ok(Diagonal::Difference(index - (n - 1))),
        1 => Ok(Diagonal::Sum(index)),
        _ => Err(format!("the second number of [{index}, {kind}] must be 0 or 1")),
    }
}
