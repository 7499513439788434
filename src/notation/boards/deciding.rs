//! Which part of an answer counts. It goes by tags alone, so no board gets a second chance.

use memchr::memmem;

const THOUGHTS: [&str; 2] = ["think", "thinking"];
/// The longest that a tag may be, with its attributes.
const MAX_TAG_BYTES: usize = 200;

/// A tag's name, whether it closes, and where it starts and ends.
struct Tag<'a> {
    name: &'a str,
    is_closing: bool,
    start: usize,
    end: usize,
}

impl Tag<'_> {
    fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }
}

/// All the tags of `text`, in order.
fn tags(text: &str) -> impl DoubleEndedIterator<Item = Tag<'_>> {
    memchr::memchr_iter(b'<', text.as_bytes()).filter_map(|start| {
        let inside = &text[start + 1..];
        let length = inside.bytes().take(MAX_TAG_BYTES).position(|it| b"<>\n".contains(&it))?;
        let (inside, after) = inside.split_at(length);
        let name = inside.trim_start_matches('/').split(' ').next()?;
        let end = start + length + 2;
        after.starts_with('>').then_some(Tag {
            name,
            is_closing: inside.starts_with('/'),
            start,
            end,
        })
    })
}

/// What follows the last `</think>`, up to any `<think>` that is never closed.
pub fn without_thoughts(text: &str) -> &str {
    let is_thought = |tag: &Tag| THOUGHTS.iter().any(|name| tag.is(name));
    let last = tags(text).rfind(|tag| is_thought(tag) && tag.is_closing);
    let text = &text[last.map_or(0, |tag| tag.end)..];
    &text[..tags(text).find(is_thought).map_or(text.len(), |tag| tag.start)]
}

/// What the last `<answer>` or `\boxed{` holds.
#[derive(Default)]
pub struct Tagged<'a> {
    /// The content of the last one that is closed.
    pub closed: Option<&'a str>,
    /// What follows a later one that is not. A stop sequence may have cut it, or it is only
    /// mentioned.
    pub open: Option<&'a str>,
}

/// Where the content of a tag or a box starts, and where it ends if it does.
struct Content {
    start: usize,
    end: Option<usize>,
}

impl<'a> Tagged<'a> {
    pub fn in_text(text: &'a str) -> Self {
        let mut all = answers(text);
        all.extend(boxes(text));
        let closed = all.iter().filter_map(|it| Some((it.start, it.end?))).max();
        let open = all.iter().filter(|it| it.end.is_none()).map(|it| it.start).max();
        let open = open.filter(|&start| closed.is_none_or(|(_, end)| end < start));
        Self {
            closed: closed.map(|(start, end)| &text[start..end]),
            open: open.map(|start| &text[start..]),
        }
    }
}

/// The content of each `<answer>` in `text`.
fn answers(text: &str) -> Vec<Content> {
    let mut all = Vec::<Content>::new();
    for tag in tags(text).filter(|tag| tag.is("answer")) {
        match all.last_mut() {
            _ if !tag.is_closing => all.push(Content { start: tag.end, end: None }),
            Some(last) if last.end.is_none() => last.end = Some(tag.start),
            _ => {}
        }
    }
    all
}

/// The content of each `\boxed{` in `text`.
fn boxes(text: &str) -> Vec<Content> {
    const COMMAND: &str = "\\boxed";
    let Some(first) = memmem::find(text.as_bytes(), COMMAND.as_bytes()) else { return Vec::new() };
    let mut all = Vec::<Content>::new();
    // For each brace that is open, which box it opens.
    let mut open = Vec::new();
    for at in memchr::memchr2_iter(b'{', b'}', &text.as_bytes()[first..]).map(|at| first + at) {
        let before = &text[..at];
        if before.ends_with('\\') && !before.ends_with("\\\\") {
            continue;
        } else if text[at..].starts_with('{') {
            let is_box = before.trim_end_matches(' ').ends_with(COMMAND);
            open.push(is_box.then_some(all.len()));
            if is_box {
                all.push(Content { start: at + 1, end: None });
            }
        } else if let Some(Some(number)) = open.pop() {
            all[number].end = Some(at);
        }
    }
    all
}
