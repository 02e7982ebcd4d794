//! Runs the wrapped program, and passes signals on to it.

use std::io::{self, BufRead, BufReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};

use futures_util::future::select_all;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::mpsc;

pub struct Signals {
    streams: Vec<(i32, Signal)>,
    /// The last that came.
    pub received: Option<i32>,
}

/// The exit code by which a shell tells of a signal.
pub fn exit_code(signal: i32) -> u8 {
    128 + signal as u8
}

impl Signals {
    pub fn catch() -> io::Result<Signals> {
        let numbers = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT];
        let streams = numbers
            .into_iter()
            .map(|it| Ok((it, signal(SignalKind::from_raw(it))?)));
        Ok(Signals {
            streams: streams.collect::<io::Result<_>>()?,
            received: None,
        })
    }

    pub async fn next(&mut self) -> i32 {
        let (_, index, _) =
            select_all(self.streams.iter_mut().map(|(_, it)| Box::pin(it.recv()))).await;
        *self.received.insert(self.streams[index].0)
    }

    /// Hands over each line of the program's output, and gives its exit code.
    pub async fn run(
        &mut self,
        command: &mut Command,
        mut take: impl FnMut(&[u8]),
    ) -> io::Result<u8> {
        // In our group it would get a terminal's Ctrl-C twice, and take the second as an order to stop at once.
        let mut child = command
            .process_group(0)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .spawn()?;
        let (pid, output) = (
            child.id() as i32,
            child.stdout.take().expect("the output is piped"),
        );
        let (send, mut lines) = mpsc::channel(64);
        let reading = std::thread::spawn(move || {
            for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
                let _ = send.blocking_send(line);
            }
            // `send` lives until here, so signals are passed on until the program has ended.
            child.wait()
        });
        loop {
            tokio::select! {
                line = lines.recv() => match line {
                    Some(line) => take(&line),
                    None => break,
                },
                // SAFETY: `kill` touches no memory.
                number = self.next() => unsafe { libc::kill(pid, number); },
            }
        }
        let status = reading
            .join()
            .map_err(|_| io::Error::other("the reading stopped"))??;
        Ok(status.code().map_or_else(
            || exit_code(status.signal().unwrap_or_default()),
            |code| code as u8,
        ))
    }
}
