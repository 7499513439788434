//! Named values: CSPLib's parameter files (`letting n = 8`) and MiniZinc data (`n = 8;`).

use crate::board::Diagonal;
use crate::notation::conventions::Base;
use crate::notation::draft::Mark;
use crate::notation::error::{OnLine, quoted};
use crate::notation::literal::{Kind, Scanner, Value};
use crate::notation::{Conventions, Draft, ParseError, Place, places};

const NAMES: [&str; 7] = ["n", "blocks", "init", "blocked", "queens", "numdiags", "diags"];

struct Assignment<'a> {
    value: Value<'a>,
    language: Language,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Language {
    Essence,
    /// The value is a matrix as only MiniZinc writes it.
    MiniZinc,
    Unknown,
}

pub fn starts(text: &str) -> bool {
    let mut scanner = Scanner::new(text, 1);
    let word = scanner.word("a name").map(str::to_lowercase);
    word.is_ok_and(|word| word == "letting" || word == "language" || scanner.accept("="))
}

pub fn read(text: &str, conventions: &Conventions) -> Result<Draft, ParseError> {
    let [n, blocks, init, blocked, queens, numdiags, diags] = assignments(text)?;
    let [n, numdiags, diags] = [n, numdiags, diags].map(|it| it.map(|it| it.value));
    let n = n.ok_or_else(|| ParseError::at(1, "the file does not give n, the board's size"))?;
    let mut draft = Draft::new(n.number("n")?).on_line(n.line)?;
    if let (Some(blocks), Some(init)) = (&blocks, &init)
        && [blocks.language, init.language].contains(&Language::Essence)
    {
        let cause = "init counts from 0 and blocks from 1, so a file holds only one";
        return Err(init.value.error(cause));
    }
    for (name, assignment, mark) in [
        ("blocks", blocks, Mark::Blocked),
        ("init", init, Mark::Queen),
        ("blocked", blocked, Mark::Blocked),
        ("queens", queens, Mark::Queen),
    ] {
        let Some(Assignment { value, language }) = assignment else { continue };
        let base = match (name, language) {
            ("blocks", Language::Essence) => Ok(Base::Format(1)),
            ("init", Language::Essence) => Ok(Base::Format(0)),
            // CSPLib counts `init` from 0, against MiniZinc's custom.
            (_, Language::MiniZinc) if name != "init" => Ok(conventions.base_or(1)),
            _ => conventions.given_base(&format!("the rows and columns of {name}")),
        };
        if base == Ok(Base::Custom(1)) {
            draft.note("rows and columns count from 1, as is usual in MiniZinc; see --base".into());
        }
        places::read_value(&value, &mut |place| match place {
            Place::Pair(pair) => draft.mark(mark, pair, base.clone()?),
            _ => draft.put(mark, place, conventions),
        })?;
    }
    let diags = diags.as_ref().map_or(Ok(&[][..]), |diags| diags.list("diags"))?;
    if let Some(numdiags) = numdiags {
        let (stated, listed) = (numdiags.number("numdiags")?, diags.len());
        if stated != listed as i64 {
            return Err(numdiags.error(format!("numdiags is {stated}, but diags lists {listed}")));
        }
    }
    for item in diags {
        let diagonal = diagonal(item.pair("each item of diags")?, draft.n().into());
        diagonal.and_then(|diagonal| draft.exclude(diagonal)).on_line(item.line)?;
    }
    Ok(draft)
}

/// The value of each of `NAMES`. Any other name is refused, since it may be a constraint.
fn assignments(text: &str) -> Result<[Option<Assignment<'_>>; NAMES.len()], ParseError> {
    let mut scanner = Scanner::new(text, 1);
    let mut values = [const { None }; NAMES.len()];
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
        scanner = ahead;
        if !scanner.accept("be") {
            scanner.expect("=")?;
        }
        let is_minizinc = scanner.rest().starts_with("[|") || scanner.rest().starts_with("array2d");
        let language = match (is_essence, is_minizinc) {
            (true, _) => Language::Essence,
            (_, true) => Language::MiniZinc,
            _ => Language::Unknown,
        };
        let value =
            if scanner.accept("array2d") { array2d(&mut scanner)? } else { scanner.value()? };
        values[index] = Some(Assignment { value, language });
        scanner.accept(";");
    }
    Ok(values)
}

/// The pairs of the rest of MiniZinc's `array2d(1..2, 1..2, [1, 5, 2, 1])`.
fn array2d<'a>(scanner: &mut Scanner<'a>) -> Result<Value<'a>, ParseError> {
    let Value { line, kind } = scanner.value()?;
    let refusal = || ParseError::at(line, "expected array2d(1..K, 1..2, [...]), with K pairs");
    let Kind::List(arguments) = kind else { return Err(refusal()) };
    let [_, width, list] = <[Value; 3]>::try_from(arguments.into_vec()).map_err(|_| refusal())?;
    let (Kind::Word("1..2" | "0..1"), Kind::List(numbers)) = (width.kind, list.kind) else {
        return Err(refusal());
    };
    let mut numbers = numbers.into_vec().into_iter().peekable();
    let pairs = std::iter::from_fn(|| {
        let line = numbers.peek()?.line;
        Some(Value { line, kind: Kind::List(numbers.by_ref().take(2).collect()) })
    });
    Ok(Value { line, kind: Kind::List(pairs.collect()) })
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
