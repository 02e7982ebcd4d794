//! A scratch ledger, and ways to drive the binary on it.

mod binary;
pub mod browser;
pub mod own_form;

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use sqlx::{AssertSqlSafe, Connection, SqliteConnection};

pub type Row = BTreeMap<String, String>;

/// A folder with a ledger's files, in which commands run.
pub struct Home {
    folder: tempfile::TempDir,
    pub db: String,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Home {
    /// With a new SQLite ledger.
    pub fn new() -> Home {
        Home::on("askgot.db")
    }

    /// With a new ledger in this database.
    pub fn on(db: &str) -> Home {
        let home = Home::empty(db);
        home.ok(&["init"]);
        home
    }

    pub fn empty(db: &str) -> Home {
        Home {
            folder: tempfile::tempdir().unwrap(),
            db: db.into(),
        }
    }

    /// With copies of the files of a kept ledger.
    pub fn copy_of(folder: &Path) -> Home {
        let home = Home::empty("askgot.db");
        for file in folder.read_dir().unwrap().map(Result::unwrap) {
            std::fs::copy(file.path(), home.folder.path().join(file.file_name())).unwrap();
        }
        home.write("askgot.db", gunzip_bytes(&home.path("askgot.db.gz")));
        home
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(binary::path());
        command
            .args(words)
            .current_dir(self.folder.path())
            .stdin(Stdio::null());
        command
            .env("ASKGOT_DB", &self.db)
            .env("ASKGOT_KEY_FILE", "askgot.key");
        command.env_remove("ASKGOT_URL").env_remove("ASKGOT_TOKEN");
        command
    }

    /// The command, after a shell has run `limits`, such as `ulimit -n 128`.
    pub fn command_under(&self, limits: &str, words: &[&str]) -> Command {
        let askgot = self.command(words);
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!(r#"{limits}; exec "$0" "$@""#)]);
        shell.arg(askgot.get_program()).args(words);
        shell.current_dir(self.folder.path()).stdin(Stdio::null());
        for (name, value) in askgot.get_envs() {
            match value {
                Some(value) => shell.env(name, value),
                None => shell.env_remove(name),
            };
        }
        shell
    }

    pub fn run(&self, words: &[&str]) -> Ran {
        let output = self.command(words).output().unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        let ran = Ran {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        };
        assert!(!ran.err.contains("panicked"), "{words:?}: {ran:?}");
        ran
    }

    /// The standard output of a command that must succeed.
    pub fn ok(&self, words: &[&str]) -> String {
        let ran = self.run(words);
        assert_eq!(ran.code, 0, "{words:?}: {ran:?}");
        ran.out
    }

    /// The command must exit with 2, say these words, and record nothing.
    #[track_caller]
    pub fn refuses(&self, words: &[&str], said: &str) {
        let size = self.log().len();
        let ran = self.run(words);
        assert!(
            ran.code == 2 && ran.err.contains(said),
            "no {said:?} in {ran:#?}"
        );
        assert_eq!(self.log().len(), size);
    }

    /// Imports documents as one file of JSON Lines.
    pub fn import(&self, documents: &[Value]) -> String {
        self.write(
            "input.jsonl",
            documents
                .iter()
                .map(|document| format!("{document}\n"))
                .collect::<String>(),
        );
        self.ok(&["import", "input.jsonl"])
    }

    pub fn report(&self, name: &str, flags: &[&str]) -> Vec<Row> {
        csv_rows(&self.ok(&[&["report", name, "--format", "csv"], flags].concat()))
    }

    pub fn log(&self) -> Vec<Value> {
        self.ok(&["log"])
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// Runs SQL on the SQLite ledger, as its administrator could.
    pub fn sql(&self, script: &str) -> Result<(), sqlx::Error> {
        block_on(async {
            let mut connection =
                SqliteConnection::connect(self.path(&self.db).to_str().unwrap()).await?;
            let done = sqlx::raw_sql(AssertSqlSafe(script.to_owned()))
                .execute(&mut connection)
                .await;
            connection.close().await.and(done.map(drop))
        })
    }

    pub fn drop_triggers(&self) {
        let names = [
            "no_delete",
            "no_replace",
            "no_header_update",
            "only_erasure",
        ];
        self.sql(
            &names
                .map(|name| format!("DROP TRIGGER records_{name};"))
                .concat(),
        )
        .unwrap();
    }
}

pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap()
        .block_on(work)
}

pub fn csv_rows(text: &str) -> Vec<Row> {
    csv::Reader::from_reader(text.as_bytes())
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

/// For rows that a test goes through: whatever is asserted of each row holds of no rows too.
#[track_caller]
pub fn non_empty<T>(rows: Vec<T>) -> Vec<T> {
    assert!(!rows.is_empty(), "there are no rows to check");
    rows
}

/// The path of a file under `tests/data`.
pub fn data(name: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/data")
        .join(name)
        .to_str()
        .unwrap()
        .into()
}

/// The cells of each row under these columns, with `|` between them.
pub fn cells(rows: &[Row], columns: &str) -> Vec<String> {
    let line = |row: &Row| Vec::from_iter(columns.split(' ').map(|it| row[it].as_str())).join("|");
    rows.iter().map(line).collect()
}

pub fn gunzip_bytes(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap())
        .read_to_end(&mut bytes)
        .unwrap();
    bytes
}

pub fn gunzip(path: &str) -> String {
    String::from_utf8(gunzip_bytes(Path::new(path))).unwrap()
}

pub fn program(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(|path| path.is_file())
}

/// The folder of an npm package, under `$NODE_PATH`. Says so if it is not there.
pub fn npm_package(name: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("NODE_PATH")
        .map(|it| PathBuf::from(it).join(name))
        .filter(|it| it.is_dir());
    if folder.is_none() {
        left_out(&format!("npm's {name}, under $NODE_PATH"));
    }
    folder
}

/// An HTTP server on a free loopback port. It stops when dropped.
pub struct Mock {
    pub url: String,
    _runtime: tokio::runtime::Runtime,
}

impl Mock {
    pub fn start(routes: axum::Router) -> Mock {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(axum::serve(listener, routes).into_future());
        Mock {
            url,
            _runtime: runtime,
        }
    }
}

/// Splits a command at its spaces.
pub fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// For a test that needs a program which this machine lacks. It says so past the test runner's capture, and fails
/// where `ASKGOT_TEST_ALL` is set.
pub fn left_out(lacking: &str) {
    assert!(
        std::env::var_os("ASKGOT_TEST_ALL").is_none(),
        "this test needs {lacking}"
    );
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    let _ = writeln!(std::io::stderr(), "LEFT OUT: {test} needs {lacking}");
}
