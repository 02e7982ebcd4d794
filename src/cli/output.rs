//! Printing. `println!` would panic when the reader has left, as `head` does.

use std::fmt::Display;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Exit;
use crate::atomic_file::OutputFile;
use crate::error::Explain;
use crate::report::WRITING;
use crate::text::printable;
use crate::{Error, Result};

/// Prints lines for a person, with any control characters in them made harmless.
pub fn say(text: impl Display) -> Result<()> {
    let mut out = io::stdout().lock();
    for line in text.to_string().lines() {
        writeln!(out, "{}", printable(line)).map_err(write_error)?;
    }
    Ok(())
}

/// A reader that leaves early, as `head` does, must not turn a failed check into exit code 0.
pub fn ended(printed: Result<()>, exit: Exit) -> Result<Exit> {
    match exit {
        Exit::Fine => printed.map(|()| exit),
        _ => Ok(exit),
    }
}

pub fn write_error(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Error::OutputClosed,
        _ => Error::Failed(format!("{WRITING}: {error}")),
    }
}

/// Remembers the first failure to write, which renderers wrap in errors of their own. Later bytes are dropped, because a
/// zip writer that cannot finish complains on standard error.
pub struct Output<W> {
    inner: W,
    failure: Option<io::Error>,
}

impl<W: Write> Output<W> {
    pub fn buffered(inner: W) -> BufWriter<Output<W>> {
        let failure = None;
        BufWriter::with_capacity(1 << 16, Output { inner, failure })
    }

    fn attempt(&mut self, work: impl FnOnce(&mut W) -> io::Result<()>) -> io::Result<()> {
        if self.failure.is_none()
            && let Err(error) = work(&mut self.inner)
        {
            let kind = error.kind();
            self.failure = Some(error);
            return Err(kind.into());
        }
        Ok(())
    }
}

impl<W: Write> Write for Output<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|inner| inner.write_all(bytes))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(Write::flush)
    }
}

impl<W: Seek> Seek for Output<W> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }
}

/// Flushes `out`. A failure to write comes before the `result` of the work that wrote, since it is the cause.
pub fn flushed<T>(
    mut out: BufWriter<Output<impl Write>>,
    writing: &str,
    result: Result<T>,
) -> Result<T> {
    let _ = out.flush();
    // What is still in the buffer after a failure must not be written when the buffer is dropped.
    let (out, _) = out.into_parts();
    match out.failure {
        None => result,
        Some(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Error::OutputClosed),
        Some(error) => Err(error).or_failed(writing),
    }
}

/// Has `write` fill a file, which appears whole or not at all, or standard output if there is no path or it is `-`.
pub fn write_to(
    path: Option<&Path>,
    write: impl FnOnce(&mut BufWriter<Output<Box<dyn Write + Send>>>) -> Result<()>,
) -> Result<()> {
    let fill = |inner: Box<dyn Write + Send>, writing: &str| {
        let mut out = Output::buffered(inner);
        let written = write(&mut out);
        flushed(out, writing, written)
    };
    let Some(path) = path.filter(|path| *path != Path::new("-")) else {
        return fill(Box::new(io::stdout()), WRITING);
    };
    let file = OutputFile::create(path).or_input(format!("cannot create {}", path.display()))?;
    let writing = format!("cannot write {}", path.display());
    fill(
        Box::new(file.file().try_clone().or_failed(&writing)?),
        &writing,
    )?;
    file.finish().or_failed(&writing)
}

pub fn copy_to(path: Option<&Path>, mut file: std::fs::File) -> Result<()> {
    write_to(path, |out| {
        io::copy(&mut file, out).map(drop).or_failed(WRITING)
    })
}

/// Shown on standard error, and only if that is a terminal.
pub fn progress_bar(doing: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}% ({eta} left)");
    let bar = ProgressBar::no_length()
        .with_message(doing)
        .with_finish(ProgressFinish::AndClear);
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// Feeds a bar with work done and its total.
pub fn advance(bar: &ProgressBar) -> impl FnMut(u64, u64) + Send + use<> {
    let bar = bar.clone();
    move |done, total| {
        bar.set_length(total);
        bar.set_position(done);
    }
}
