//! Bearer tokens and their roles. Only their digests are kept, and no message repeats one.

use std::str::FromStr;

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

/// Shorter tokens could be guessed, since nothing slows a guesser down.
const MIN_LENGTH: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    User,
    Admin,
}

/// Stands for a token in logs and in shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bearer {
    /// The token's line in its file.
    pub line: usize,
    pub role: Role,
}

#[derive(Clone)]
pub struct Tokens(Vec<([u8; 32], Bearer)>);

fn digest(token: &[u8]) -> [u8; 32] {
    Sha256::digest(token).into()
}

impl Tokens {
    /// Takes the same time however much of a wrong token is right.
    pub fn bearer_of(&self, token: &[u8]) -> Option<Bearer> {
        let (offered, mut found) = (digest(token), None);
        for (known, bearer) in &self.0 {
            if known.ct_eq(&offered).into() {
                found = Some(*bearer);
            }
        }
        found
    }
}

impl FromStr for Tokens {
    type Err = String;

    /// A line is `admin TOKEN`, `user TOKEN` or a user's token alone. `#` begins a comment.
    fn from_str(text: &str) -> Result<Self, String> {
        let mut tokens = Self(Vec::new());
        for (content, line) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
            let words = content.split_whitespace().take_while(|word| !word.starts_with('#'));
            let (role, token) = match Vec::from_iter(words)[..] {
                [] => continue,
                [token] => (Role::User, token),
                [role, token] if role.eq_ignore_ascii_case("user") => (Role::User, token),
                [role, token] if role.eq_ignore_ascii_case("admin") => (Role::Admin, token),
                _ => return Err(format!("line {line} is not `user TOKEN` or `admin TOKEN`")),
            };
            // The characters of RFC 6750. Others are a sign of another layout, such as admin:TOKEN.
            let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~+/=".contains(&byte);
            if token.len() < MIN_LENGTH || !token.bytes().all(is_allowed) {
                return Err(format!(
                    "line {line}: a token has at least {MIN_LENGTH} letters, digits or signs of \
                     -._~+/= and follows its role after a space. `openssl rand -hex 16` makes one"
                ));
            }
            if let Some(first) = tokens.bearer_of(token.as_bytes()) {
                return Err(format!("line {line} repeats the token of line {}", first.line));
            }
            tokens.0.push((digest(token.as_bytes()), Bearer { line, role }));
        }
        if tokens.0.is_empty() { Err("it has no tokens".to_owned()) } else { Ok(tokens) }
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
        assert_eq!(bearer("aaaaaaaaaaaaaaaa"), Some((3, Role::Admin)));
        assert_eq!(bearer("bbbbbbbbbbbbbbbb"), Some((4, Role::User)));
        for wrong in ["", "aaaaaaaaaaaaaaa", "aaaaaaaaaaaaaaaaa", "Admin", "# team"] {
            assert_eq!(bearer(wrong), None);
        }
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
        ] {
            let fault = format!("hunter2hunter2hunter1\n{bad}").parse::<Tokens>().err().unwrap();
            assert!(fault.starts_with("line 2") && !fault.contains("hunter"), "{fault}");
        }
        assert!("# nobody".parse::<Tokens>().is_err());
    }
}
