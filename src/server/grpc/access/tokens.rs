//! Bearer tokens and their roles. Only their digests are kept, and no message repeats one.

use std::str::FromStr;
use std::sync::Arc;

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::server::values::{Checksum, checksum};

/// Shorter tokens could be guessed, since nothing slows a guesser down.
const MIN_LENGTH: usize = 16;
const MAX_NAME_BYTES: usize = 64;

/// What a caller may do. Roles are ordered, so an admin may do all that a user may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    User,
    Admin,
}

impl Role {
    fn named(word: &str) -> Option<Self> {
        match &*word.to_ascii_lowercase() {
            "user" => Some(Self::User),
            "admin" => Some(Self::Admin),
            _ => None,
        }
    }
}

/// The holder of a token, who stands for it in logs, shares, calls and jobs.
#[derive(Debug)]
pub struct Bearer {
    /// The token's line in its file. The token of the server's owner is in no such file.
    pub line: Option<usize>,
    pub role: Role,
    /// The name in the file, or else "line 3".
    pub name: String,
    /// Identifies the bearer. It stays the same if the line moves, and all tokens of one name share
    /// it.
    pub id: Checksum,
}

/// The tokens that a server accepts. By default there are none, and none is required.
#[derive(Clone, Default)]
pub struct Tokens {
    known: Vec<KnownToken>,
    /// Whether a caller needs a token. If not, a caller without one is a user.
    pub are_required: bool,
}

/// One of the tokens that a server accepts.
#[derive(Clone)]
struct KnownToken {
    digest: [u8; 32],
    bearer: Arc<Bearer>,
}

impl KnownToken {
    fn new(token: &str, bearer: Bearer) -> Self {
        Self { digest: digest(token.as_bytes()), bearer: Arc::new(bearer) }
    }
}

fn digest(token: &[u8]) -> [u8; 32] {
    Sha256::digest(token).into()
}

impl Bearer {
    fn new(line: usize, role: Role, token: &str, name: &str) -> Result<Self, String> {
        if name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
            return Err(format!(
                "line {line}: a name is plain text of at most {MAX_NAME_BYTES} bytes"
            ));
        }
        let (name, id) = match name {
            "" => (format!("line {line}"), checksum(&[b"token", token.as_bytes()])),
            name => (name.to_owned(), checksum(&[b"name", name.as_bytes()])),
        };
        Ok(Self { line: Some(line), role, name, id })
    }
}

impl Tokens {
    /// The tokens of a server that has no file of them: only its owner's, which is an admin's. The
    /// owner keeps one id, though the token changes at each start.
    pub fn of_owner(token: &str) -> Self {
        let name = "owner".to_owned();
        let id = checksum(&[b"owner"]);
        let owner = Bearer { line: None, role: Role::Admin, name, id };
        Self { known: vec![KnownToken::new(token, owner)], are_required: false }
    }

    /// The holder of `token`, if it is known. This takes the same time however much of a wrong
    /// token is right.
    pub fn bearer_of(&self, token: &[u8]) -> Option<Arc<Bearer>> {
        let offered = digest(token);
        let mut found = None;
        for known in &self.known {
            if known.digest.ct_eq(&offered).into() {
                found = Some(&known.bearer);
            }
        }
        found.cloned()
    }

    /// Adds the token that `content`, the text of `line`, has. A line may have none.
    fn add_line(&mut self, line: usize, content: &str) -> Result<(), String> {
        let words = content.split_whitespace().take_while(|word| !word.starts_with('#'));
        let words = Vec::from_iter(words);
        let unreadable = || format!("line {line} is not `user TOKEN NAME` or `admin TOKEN NAME`");
        let (role, token, name) = match words[..] {
            [] => return Ok(()),
            [token] => (Role::User, token, String::new()),
            [role, token, ref name @ ..] => {
                (Role::named(role).ok_or_else(unreadable)?, token, name.join(" "))
            }
        };
        // These are the characters of RFC 6750. Others are a sign of another layout, such as
        // admin:TOKEN.
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~+/=".contains(&byte);
        if token.len() < MIN_LENGTH || !token.bytes().all(is_allowed) {
            return Err(format!(
                "line {line}: a token has at least {MIN_LENGTH} letters, digits or signs of \
                 -._~+/= and follows its role after a space. `openssl rand -hex 16` makes one"
            ));
        }
        if let Some(first) = self.bearer_of(token.as_bytes()) {
            let first_line = first.line.unwrap_or_default();
            return Err(format!("line {line} repeats the token of line {first_line}"));
        }
        let bearer = Bearer::new(line, role, token, &name)?;
        self.known.push(KnownToken::new(token, bearer));
        Ok(())
    }

    /// Refuses a name that holds a token, since names are shown to other callers.
    fn check_names(&self) -> Result<(), String> {
        for KnownToken { bearer, .. } in &self.known {
            if bearer.name.split(' ').any(|word| self.bearer_of(word.as_bytes()).is_some()) {
                let line = bearer.line.unwrap_or_default();
                return Err(format!("line {line} has a token as its name"));
            }
        }
        Ok(())
    }
}

impl FromStr for Tokens {
    type Err = String;

    /// A line is `admin TOKEN NAME`, `user TOKEN NAME` or a user's token alone. The name may be
    /// left out, and `#` begins a comment.
    fn from_str(text: &str) -> Result<Self, String> {
        let mut tokens = Self { known: Vec::new(), are_required: true };
        for (content, line) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
            tokens.add_line(line, content)?;
        }
        tokens.check_names()?;
        if tokens.known.is_empty() { Err("it has no tokens".to_owned()) } else { Ok(tokens) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_token_has_the_role_of_its_line() {
        let text = "# team\r\n\r\nAdmin\taaaaaaaaaaaaaaaa # ada\r\n bbbbbbbbbbbbbbbb\r\n";
        let tokens: Tokens = text.parse().unwrap();
        let bearer = |token: &str| tokens.bearer_of(token.as_bytes()).map(|it| (it.line, it.role));
        assert_eq!(bearer("aaaaaaaaaaaaaaaa"), Some((Some(3), Role::Admin)));
        assert_eq!(bearer("bbbbbbbbbbbbbbbb"), Some((Some(4), Role::User)));
        for wrong in ["", "aaaaaaaaaaaaaaa", "aaaaaaaaaaaaaaaaa", "Admin", "# team"] {
            assert_eq!(bearer(wrong), None);
        }
    }

    #[test]
    fn a_bearer_is_known_by_its_name_or_else_its_token_and_never_by_its_line() {
        let a = "a".repeat(16);
        let b = "b".repeat(16);
        let bearer = |file: String, token: &str| {
            file.parse::<Tokens>().unwrap().bearer_of(token.as_bytes()).unwrap()
        };
        let named = bearer(format!("user {a}  Ada\tLovelace # since May"), &a);
        assert_eq!(named.name, "Ada Lovelace");
        assert_eq!(named.id, bearer(format!("\nuser {b} Ada Lovelace"), &b).id);
        let moved = bearer(format!("{b}\n{a}"), &a);
        assert_eq!((&*moved.name, moved.id), ("line 2", bearer(a.clone(), &a).id));
        assert_ne!(moved.id, bearer(format!("{a}\n{b}"), &b).id);
    }

    #[test]
    fn a_bad_line_is_named_and_not_repeated() {
        for bad in [
            "hunter2",
            "admin",
            "root hunter2hunter2hunter2",
            "admin:hunter2hunter2hunter2",
            "hunter2hunter2hunter2 admin",
            "admin hunter2hunter2hunter1",
            "user ada hunter2hunter2hunter2",
            "user hunter2hunter2hunter2 hunter2hunter2hunter1",
        ] {
            let fault = format!("hunter2hunter2hunter1\n{bad}").parse::<Tokens>().err().unwrap();
            assert!(fault.starts_with("line 2") && !fault.contains("hunter"), "{fault}");
        }
        assert!("# nobody".parse::<Tokens>().is_err());
    }
}
