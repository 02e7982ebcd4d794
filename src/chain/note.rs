//! C2SP signed notes, with Ed25519.

use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};

use crate::record::{Bytes, Hash};

const ED25519: u8 = 1;
pub(super) const COSIGNATURE_V1: u8 = 4;
const SIGNATURE_START: &str = "\u{2014} ";
const MAX_SIGNATURES: usize = 100;

pub type VerifierKey = PublicKey<ED25519>;
pub type SignerKey = SecretKey<ED25519>;

/// A public key and its name. As text: `name+id+base64`. `ALGORITHM` keeps a key to one sort of signature.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PublicKey<const ALGORITHM: u8> {
    name: String,
    key: VerifyingKey,
}

impl<const ALGORITHM: u8> PublicKey<ALGORITHM> {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn id(&self) -> Bytes<4> {
        Hash::of(&[
            self.name.as_bytes(),
            &[b'\n', ALGORITHM],
            self.key.as_bytes(),
        ])
        .prefix()
    }

    pub(super) fn verifies(&self, message: &str, signature: &[u8]) -> bool {
        Signature::from_slice(signature)
            .is_ok_and(|it| self.key.verify_strict(message.as_bytes(), &it).is_ok())
    }
}

impl<const ALGORITHM: u8> fmt::Display for PublicKey<ALGORITHM> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = BASE64.encode([&[ALGORITHM], &self.key.as_bytes()[..]].concat());
        write!(f, "{}+{}+{key}", self.name, self.id())
    }
}

impl<const ALGORITHM: u8> FromStr for PublicKey<ALGORITHM> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read = || {
            let (name, rest) = text.trim().split_once('+')?;
            let (id, encoded) = rest.split_once('+')?;
            let bytes = BASE64.decode(encoded).ok()?;
            let key = VerifyingKey::from_bytes(bytes.strip_prefix(&[ALGORITHM])?.try_into().ok()?)
                .ok()?;
            Some(PublicKey {
                name: name.into(),
                key,
            })
            .filter(|key| Some(key.id()) == Bytes::from_hex(id))
        };
        let (sort, command) = match ALGORITHM {
            ED25519 => ("verifier", "key public"),
            _ => ("witness's", "witness key"),
        };
        read().ok_or_else(|| {
            format!("not a {sort} key; `askgot {command}` prints one, as NAME+ID+BASE64")
        })
    }
}

#[derive(Clone)]
pub struct SecretKey<const ALGORITHM: u8> {
    public: PublicKey<ALGORITHM>,
    secret: SigningKey,
}

impl<const ALGORITHM: u8> SecretKey<ALGORITHM> {
    pub fn new(name: &str, seed: &Bytes<32>) -> Result<Self, String> {
        if name.is_empty()
            || name.len() > 200
            || name.contains(|c: char| c == '+' || !c.is_ascii_graphic())
        {
            return Err(
                "an origin or a name is 1 to 200 ASCII characters, with no space and no `+`".into(),
            );
        }
        let secret = SigningKey::from_bytes(&seed.0);
        Ok(SecretKey {
            public: PublicKey {
                name: name.into(),
                key: secret.verifying_key(),
            },
            secret,
        })
    }

    pub fn public(&self) -> &PublicKey<ALGORITHM> {
        &self.public
    }

    pub(super) fn seed(&self) -> Bytes<32> {
        Bytes(self.secret.to_bytes())
    }

    /// Adds a line to the note: this key's id, `stated`, and the signature of `message`.
    pub(super) fn sign_onto(&self, note: &mut Note, stated: &[u8], message: &str) {
        let signature = self.secret.sign(message.as_bytes()).to_bytes();
        let line = [&self.public.id().0[..], stated, &signature].concat();
        note.signatures.push((self.public.name.clone(), line));
    }
}

impl SignerKey {
    /// `text` ends with a line end.
    pub fn sign(&self, text: &str) -> Note {
        let mut note = Note {
            text: text.into(),
            signatures: Vec::new(),
        };
        self.sign_onto(&mut note, &[], text);
        note
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum SignatureError {
    #[error("the ledger names no key for it")]
    NoKey,
    #[error("it belongs to another ledger")]
    OtherLedger,
    #[error("it was signed by another key")]
    UnknownKey,
    #[error("its signature is wrong")]
    BadSignature,
}

/// Text and the signatures that stand under it, not yet checked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Note {
    text: String,
    signatures: Vec<(String, Vec<u8>)>,
}

impl Note {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The id of the key that the first signature claims to be by.
    pub fn key_id(&self) -> Option<Bytes<4>> {
        Some(Bytes(*self.signatures.first()?.1.first_chunk()?))
    }

    pub fn signature_count(&self) -> usize {
        self.signatures.len()
    }

    /// What follows the key's id in the line that claims to be by it.
    pub(super) fn line_by<const ALGORITHM: u8>(&self, key: &PublicKey<ALGORITHM>) -> Option<&[u8]> {
        let mut by_name = self.signatures.iter().filter(|(name, _)| *name == key.name);
        by_name.find_map(|(_, bytes)| bytes.strip_prefix(&key.id().0))
    }

    /// The names under the note, in order.
    pub fn signers(&self) -> impl Iterator<Item = &str> {
        self.signatures.iter().map(|(name, _)| name.as_str())
    }

    /// The note with this key's signature alone.
    pub fn only_by<const ALGORITHM: u8>(&self, key: &PublicKey<ALGORITHM>) -> Note {
        let line = self
            .line_by(key)
            .map(|rest| (key.name.clone(), [&key.id().0[..], rest].concat()));
        Note {
            text: self.text.clone(),
            signatures: Vec::from_iter(line),
        }
    }

    /// The lines that follow the text and the empty line.
    pub fn signature_lines(&self) -> String {
        self.to_string().split_off(self.text.len() + 1)
    }

    pub fn check(&self, key: &VerifierKey) -> Result<(), SignatureError> {
        let signature = self.line_by(key).ok_or(SignatureError::UnknownKey)?;
        if key.verifies(&self.text, signature) {
            Ok(())
        } else {
            Err(SignatureError::BadSignature)
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.text)?;
        for (name, bytes) in &self.signatures {
            writeln!(f, "{SIGNATURE_START}{name} {}", BASE64.encode(bytes))?;
        }
        Ok(())
    }
}

impl FromStr for Note {
    type Err = String;

    fn from_str(whole: &str) -> Result<Note, String> {
        let signature = |line: &str| {
            let (name, encoded) = line.strip_prefix(SIGNATURE_START)?.split_once(' ')?;
            Some((name.to_owned(), BASE64.decode(encoded).ok()?))
        };
        let read = || {
            let (text, lines) = whole.strip_suffix('\n')?.rsplit_once("\n\n")?;
            let signatures: Vec<_> = lines.split('\n').map(signature).collect::<Option<_>>()?;
            let plain = !whole.contains(|c: char| c.is_control() && c != '\n');
            (plain && signatures.len() <= MAX_SIGNATURES).then(|| Note {
                text: format!("{text}\n"),
                signatures,
            })
        };
        read().ok_or_else(|| "not a signed note: text, an empty line, then signature lines".into())
    }
}
