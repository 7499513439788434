//! How many solutions have a queen on each square, as a coloured board, CSV or SVG.

use std::io::{self, Write};

use super::svg::{self, MARGIN};
use crate::notation::chess::column_letters;

/// The colour scale, from few solutions to many. Lightness falls all the way, so the order shows in
/// grey too.
const RAMP: [[u8; 3]; 5] =
    [[255, 247, 188], [254, 196, 79], [236, 112, 20], [176, 48, 16], [92, 16, 32]];
/// The colour of squares that no solution uses.
const UNUSED: [u8; 3] = [228, 230, 234];

/// A count for each square of a board.
pub struct HeatMap {
    n: usize,
    counts: Vec<u128>,
    solutions: u128,
    /// The ends of the colour scale. It leaves out the squares that no solution uses and those that
    /// all do, since one placed queen would make the rest look alike.
    range: [u128; 2],
}

impl HeatMap {
    /// The map of `counts`, row by row. It is None unless there are n × n of them.
    pub fn new(n: usize, counts: Vec<u128>) -> Option<Self> {
        let solutions = solutions(n, &counts);
        let used = counts.iter().copied().filter(|&count| count > 0 && count < solutions);
        let range = [used.clone().min(), used.max()].map(Option::unwrap_or_default);
        (counts.len() == n * n).then_some(Self { n, counts, solutions, range })
    }

    fn rows(&self) -> impl Iterator<Item = &[u128]> {
        self.counts.chunks(self.n.max(1))
    }

    fn digits(&self) -> usize {
        self.counts.iter().max().map_or(1, |most| most.to_string().len())
    }

    /// The background of a square, and a colour of text that can be read on it.
    fn colours(&self, count: u128) -> [[u8; 3]; 2] {
        if count == 0 {
            return [UNUSED, [96; 3]];
        }
        let [least, most] = self.range;
        let share = match count {
            _ if count > most => 1.0,
            _ if least == most => 0.5,
            _ => (count - least) as f64 / (most - least) as f64,
        };
        let position = share * (RAMP.len() - 1) as f64;
        let step = (position as usize).min(RAMP.len() - 2);
        let background = [0, 1, 2].map(|channel| {
            let [from, to] = [step, step + 1].map(|step| f64::from(RAMP[step][channel]));
            (from + (to - from) * (position - step as f64)).round() as u8
        });
        [background, if share < 0.6 { [0; 3] } else { [255; 3] }]
    }

    /// One line of counts for each row, with no header.
    pub fn write_csv(&self, out: &mut impl Write) -> io::Result<()> {
        self.rows().try_for_each(|row| {
            writeln!(out, "{}", row.iter().map(u128::to_string).collect::<Vec<_>>().join(","))
        })
    }

    /// A table with ranks and letters, coloured with a terminal's escape codes if `in_colour`.
    pub fn write_board(&self, out: &mut impl Write, in_colour: bool) -> io::Result<()> {
        let width = self.digits().max(2);
        for (index, row) in self.rows().enumerate() {
            write!(out, "{:>2} ", self.n - index)?;
            for &count in row {
                if in_colour {
                    let [back, text] =
                        self.colours(count).map(|[r, g, b]| format!("2;{r};{g};{b}"));
                    write!(out, "\x1b[48;{back};38;{text}m {count:>width$} \x1b[0m")?;
                } else {
                    write!(out, " {count:>width$} ")?;
                }
            }
            writeln!(out)?;
        }
        let letters = (0..self.n as u32).map(|at| format!("{:>width$}", column_letters(at)));
        writeln!(out, "    {}", letters.collect::<Vec<_>>().join("  "))?;
        writeln!(out, "solutions: {}", self.solutions)
    }

    pub fn write_svg(&self, out: &mut impl Write) -> io::Result<()> {
        let hex = |[r, g, b]: [u8; 3]| format!("#{r:02x}{g:02x}{b:02x}");
        let side = svg::SIDE.max(self.digits() as u64 * 9 + 8);
        let board = self.n as u64 * side;
        let n = self.n;
        let solutions = self.solutions;
        let title = format!("Queens on each square: n = {n}, solutions: {solutions}");
        let width = board.max(title.len() as u64 * 7) + 2 * MARGIN;
        svg::open(out, width, board + 3 * MARGIN, &title)?;
        writeln!(out, r#"<text x="{}" y="{MARGIN}">{title}</text>"#, width / 2)?;
        writeln!(out, r#"<g transform="translate({} {})">"#, (width - board) / 2, MARGIN * 3 / 2)?;
        for (y, row) in (0..).step_by(side as usize).zip(self.rows()) {
            for (x, &count) in (0..).step_by(side as usize).zip(row) {
                let [back, text] = self.colours(count).map(hex);
                let middle: u64 = x + side / 2;
                let base: u64 = y + side / 2 + 5;
                writeln!(
                    out,
                    r##"<rect x="{x}" y="{y}" width="{side}" height="{side}" fill="{back}" stroke="#fff"/><text x="{middle}" y="{base}" fill="{text}">{count}</text>"##
                )?;
            }
        }
        svg::labels(out, n as u32, side)?;
        writeln!(out, "</g>\n</svg>")
    }
}

/// The number of solutions, each of which has one queen in the first row. With no rows there is one
/// solution.
fn solutions(n: usize, counts: &[u128]) -> u128 {
    if n == 0 { 1 } else { counts.iter().take(n).fold(0, |sum, &count| sum.saturating_add(count)) }
}
