//! The service, on both engines. `server` and `postgres` serve other tests too.

pub mod postgres;
pub mod provider;
pub mod receiver;
pub mod server;
pub mod witnesses;

mod access;
mod clients;
mod clock;
mod crashes;
mod engines;
mod exceptions;
mod limits;
mod losses;
mod notifications;
mod operating;
mod pipeline;
mod pooler;
mod reading;
mod relay;
mod remote;
mod replicas;
mod restores;
mod shared_database;
mod signed_tokens;
mod signing_in;
mod writing;

/// The first code block under a heading of the service's two pages in the manual.
pub fn documented(heading: &str) -> &'static str {
    let pages = concat!(
        include_str!("../../../docs/operating.md"),
        include_str!("../../../docs/api.md")
    );
    let (_, section) = pages.split_once(&format!("# {heading}\n")).unwrap();
    section
        .split("```")
        .nth(1)
        .unwrap()
        .split_once('\n')
        .unwrap()
        .1
}

/// Runs such a block in the home, with `askgot` and the programs in `folder` on the path.
fn run_documented(
    heading: &str,
    home: &crate::support::Home,
    folder: &std::path::Path,
    more: &[(&str, &str)],
) -> String {
    let askgot = home.command(&[]);
    let ours = std::path::Path::new(askgot.get_program()).parent().unwrap();
    let path = format!(
        "{}:{}:{}",
        ours.display(),
        folder.display(),
        std::env::var("PATH").unwrap()
    );
    let mut shell = std::process::Command::new("sh");
    shell
        .args(["-ec", documented(heading)])
        .current_dir(home.path(""))
        .env("PATH", path)
        .envs(more.iter().copied());
    let output = shell
        .envs(
            askgot
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        )
        .output()
        .unwrap();
    assert!(output.status.success(), "{heading}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}
