//! Runs the `git` program. Only its plumbing is used, which runs nothing that a repository configures.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use crate::text::shortened;

/// A larger file is not read, and counts as one that may bear on any object.
const MAX_OBJECT_BYTES: u64 = 4 << 20;

pub struct Repository(PathBuf);

/// A file that differs between two commits, with its blob in each.
pub struct Difference {
    pub path: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

/// A `git` that answers one line after another.
struct Conversation {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

pub struct Objects(Conversation);
pub struct Differences(Conversation);

fn cannot_run(error: std::io::Error) -> String {
    format!("a clone is read with the program `git`, which cannot be run: {error}")
}

fn unreadable(error: impl std::fmt::Display) -> String {
    format!("git could not read the clone ({error}); `git fsck` says whether it is damaged")
}

impl Repository {
    pub fn at(folder: &Path) -> Repository {
        Repository(folder.into())
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new("git");
        // Replacements and grafts would show another history than the hashes stand for. A fetch would need the network.
        command.args([
            "--no-replace-objects",
            "-c",
            "protocol.allow=never",
            "-c",
            "core.fsmonitor=false",
            "-C",
        ]);
        command.arg(&self.0).args(words).stdin(Stdio::null());
        command
            .env("GIT_GRAFT_FILE", "")
            .env("GIT_NO_LAZY_FETCH", "1")
            .env_remove("GIT_DIR");
        // A folder with a damaged `.git` must not pass for the repository around it.
        if let Some(above) = self.0.canonicalize().ok().as_deref().and_then(Path::parent) {
            command.env("GIT_CEILING_DIRECTORIES", above);
        }
        command
    }

    /// The output, or what git said if it failed.
    pub fn run(&self, words: &[&str]) -> Result<String, String> {
        let done = self.command(words).output().map_err(cannot_run)?;
        if !done.status.success() {
            let said = String::from_utf8_lossy(&done.stderr);
            return Err(format!("git says: {}", shortened(said.trim(), 400)));
        }
        Ok(String::from_utf8_lossy(&done.stdout).trim_end().into())
    }

    /// The host and path of the remote `origin`, the same for every way to reach it. With none, the folder's name.
    pub fn name(&self) -> String {
        let folder = self.0.canonicalize().unwrap_or(self.0.clone());
        let folder = folder.to_string_lossy();
        let url = self
            .run(&["config", "--get", "remote.origin.url"])
            .unwrap_or(folder.trim_end_matches("/.git").into());
        let url = url
            .split(['?', '#'])
            .next()
            .unwrap_or_default()
            .trim_end_matches('/')
            .trim_end_matches(".git");
        let is_local = url.starts_with(['/', '.']) || url.starts_with("file:");
        if is_local {
            return url.rsplit('/').next().unwrap_or_default().into();
        }
        // The user's part may hold a token.
        let (has_scheme, address) = url
            .split_once("://")
            .map_or((false, url), |(_, rest)| (true, rest));
        let address = address.rsplit_once('@').map_or(address, |(_, rest)| rest);
        let (host, path) = address
            .split_once(if has_scheme { '/' } else { ':' })
            .unwrap_or((address, ""));
        format!(
            "{}/{}",
            host.split(':').next().unwrap_or_default(),
            path.trim_start_matches('/')
        )
        .to_lowercase()
    }

    fn converse(&self, words: &[&str]) -> Result<Conversation, String> {
        let mut command = self.command(words);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().map_err(cannot_run)?;
        let (input, output) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .ok_or("git has no pipes")?;
        Ok(Conversation {
            child,
            input,
            output: BufReader::new(output),
        })
    }

    pub fn objects(&self) -> Result<Objects, String> {
        self.converse(&["-c", "core.deltaBaseCacheLimit=32m", "cat-file", "--batch"])
            .map(Objects)
    }

    pub fn differences(&self) -> Result<Differences, String> {
        let words = "-c core.deltaBaseCacheLimit=32m diff-tree --stdin -r -z --root --no-renames --no-commit-id --no-abbrev";
        self.converse(&Vec::from_iter(words.split(' ')))
            .map(Differences)
    }
}

impl Conversation {
    fn say(&mut self, text: String) -> Result<(), String> {
        self.input.write_all(text.as_bytes()).map_err(unreadable)
    }

    fn until(&mut self, end: u8) -> Result<String, String> {
        let mut bytes = Vec::new();
        self.output
            .read_until(end, &mut bytes)
            .map_err(unreadable)?;
        if bytes.pop() != Some(end) {
            return Err(unreadable("it stopped early"));
        }
        Ok(String::from_utf8_lossy(&bytes).into())
    }
}

impl Drop for Conversation {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Objects {
    /// `None` for an object past the limit.
    pub fn read(&mut self, hash: &str) -> Result<Option<Vec<u8>>, String> {
        self.0.say(format!("{hash}\n"))?;
        let head = self.0.until(b'\n')?;
        let Some(Ok(size)) = head.split(' ').nth(2).map(str::parse::<u64>) else {
            return Err(format!(
                "the clone lacks the object {hash}; clone it again, without --filter"
            ));
        };
        let mut bytes = Vec::new();
        let mut object = self.0.output.by_ref().take(size);
        if size <= MAX_OBJECT_BYTES {
            object.read_to_end(&mut bytes).map_err(unreadable)?;
        } else {
            std::io::copy(&mut object, &mut std::io::sink()).map_err(unreadable)?;
        }
        self.0.until(b'\n')?;
        Ok((size <= MAX_OBJECT_BYTES).then_some(bytes))
    }
}

impl Differences {
    pub fn between(
        &mut self,
        commit: &str,
        parent: Option<&str>,
    ) -> Result<Vec<Difference>, String> {
        // Git repeats a line that names no object, which marks the end of its answer.
        let parent = parent.map(|it| format!(" {it}")).unwrap_or_default();
        self.0.say(format!("{commit}{parent}\n.\n"))?;
        let mut found = Vec::new();
        while self.0.output.fill_buf().map_err(unreadable)?.first() == Some(&b':') {
            let head = self.0.until(0)?;
            let [old_mode, new_mode, old, new, ..] = Vec::from_iter(head[1..].split(' '))[..]
            else {
                return Err(unreadable("it gave an unknown answer"));
            };
            // Only a regular file has content to read: not a link, a submodule or nothing.
            let blob = |mode: &str, hash: &str| mode.starts_with("100").then(|| hash.to_owned());
            found.push(Difference {
                old: blob(old_mode, old),
                new: blob(new_mode, new),
                path: self.0.until(0)?,
            });
        }
        self.0.until(b'\n')?;
        Ok(found)
    }
}
