//! A real control plane, from `tests/lab`, and a collector beside it.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::service::server::signal;
use crate::support::{Home, left_out, program};

pub const ADMIN: &str = "admin@example.com";

pub fn in_project(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

fn kubernetes_program(name: &str) -> Option<PathBuf> {
    let given = std::env::var_os("K8S_BIN").map(|folder| PathBuf::from(folder).join(name));
    given
        .filter(|path| path.is_file())
        .or_else(|| program(name))
}

/// Waits for a condition that is costly to check.
pub fn until<T: std::fmt::Debug>(
    what: &str,
    mut look: impl FnMut() -> T,
    holds: impl Fn(&T) -> bool,
) -> T {
    let began = Instant::now();
    loop {
        match look() {
            seen if holds(&seen) => return seen,
            seen => assert!(
                began.elapsed() < Duration::from_secs(120),
                "it never happened that {what}: {seen:#?}"
            ),
        }
        std::thread::sleep(Duration::from_millis(400));
    }
}

/// The standard output of a command that must succeed.
pub fn output(command: &mut Command, input: &str) -> String {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{command:?}: {out}{err}");
    out
}

/// It ends when dropped, and with this process.
pub struct Lab {
    child: Child,
    folder: tempfile::TempDir,
}

impl Lab {
    /// Says so if it is not.
    pub fn is_at_hand() -> bool {
        let needed = [
            "kube-apiserver",
            "kube-controller-manager",
            "kube-scheduler",
            "etcd",
            "kubectl",
            "openssl",
            "python3",
        ];
        let lacking = needed
            .into_iter()
            .find(|name| kubernetes_program(name).is_none());
        lacking
            .inspect(|name| {
                left_out(&format!(
                    "a Kubernetes control plane; {name} is not in $K8S_BIN or on the path"
                ))
            })
            .is_none()
    }

    pub fn start(flags: &[PathBuf]) -> Lab {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("python3");
        command
            .arg(in_project("tests/lab/cluster.py"))
            .arg(folder.path().join("lab"))
            .args(flags);
        let mut lab = Lab {
            child: command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap(),
            folder,
        };
        let mut line = String::new();
        BufReader::new(lab.child.stdout.take().unwrap())
            .read_line(&mut line)
            .unwrap();
        assert!(
            line.contains("KUBECONFIG"),
            "the control plane did not start"
        );
        lab
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.folder.path().join("lab/kubeconfig")
    }

    pub fn audit_log(&self) -> PathBuf {
        self.folder.path().join("lab/audit.log")
    }

    /// `words` are split at spaces.
    pub fn kubectl(&self, user: &str, words: &str, input: &str) -> String {
        let mut command = Command::new(kubernetes_program("kubectl").unwrap());
        command
            .env("KUBECONFIG", self.kubeconfig())
            .env("KUBECACHEDIR", self.folder.path().join("cache"));
        output(
            command.args(["--context", user]).args(words.split(' ')),
            input,
        )
    }

    /// A kubeconfig with no rights but those of a service account.
    pub fn kubeconfig_of(&self, namespace: &str, account: &str) -> String {
        let token = self.kubectl(ADMIN, &format!("create token -n {namespace} {account}"), "");
        let mut config: Value =
            serde_json::from_slice(&std::fs::read(self.kubeconfig()).unwrap()).unwrap();
        config["users"] = json!([{"name": ADMIN, "user": {"token": token.trim()}}]);
        config.to_string()
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let _ = self.child.wait();
    }
}

/// `askgot watch`. It is killed when dropped.
pub struct Collector {
    child: Child,
    log: PathBuf,
}

impl Collector {
    /// It is given the file `kubeconfig` of the home.
    pub fn spawn(home: &Home, command: &mut Command) -> Collector {
        Collector::spawn_with(home, command.env("NO_PROXY", "127.0.0.1"))
    }

    /// Leaves the command's settings for proxies as they are.
    pub fn spawn_with(home: &Home, command: &mut Command) -> Collector {
        let log = home.path(&format!("watch-{:x}.log", fastrand::u64(..)));
        command.env("KUBECONFIG", home.path("kubeconfig"));
        Collector {
            child: command.stderr(File::create(&log).unwrap()).spawn().unwrap(),
            log,
        }
    }

    pub fn says(&self, words: &str) {
        until(
            &format!("the collector says {words:?}"),
            || std::fs::read_to_string(&self.log).unwrap(),
            |log| log.contains(words),
        );
    }

    pub fn stop(mut self) {
        signal(self.child.id(), "TERM");
        assert!(self.child.wait().unwrap().success());
    }
}

impl Drop for Collector {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
