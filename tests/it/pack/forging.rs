//! What `askgot verify` says of packs that were altered, also by someone who holds the signing key.

use serde_json::json;

use super::bag::{Bag, unzip, zip};
use super::{THIRD_QUARTER, assert_says, pack, spec, two_namespaces, verify};
use crate::support::{Home, Ran};

const CHANGES: &str = "data/changes.csv";

fn sampled_quarter() -> (Home, Bag) {
    let home = two_namespaces();
    let bag = pack(
        &home,
        &[
            &THIRD_QUARTER[..],
            &["-n", "shop", "--sample", "1", "--seed", "x"],
        ]
        .concat(),
    );
    (home, bag)
}

fn verdict(home: &Home, bag: &Bag) -> Ran {
    home.write("forged.zip", bag.zipped());
    verify(home, "forged.zip", &[])
}

fn with_a_false_success(bag: &Bag) -> Bag {
    bag.replacing(CHANGES, "\"pending\"", "\"achieved\"")
}

fn with_an_edited_workbook(bag: &Bag) -> Bag {
    let sheets = Bag(unzip(&bag.0["data/tables.xlsx"])).replacing(
        "xl/worksheets/sheet1.xml",
        ">pending<",
        ">achieved<",
    );
    bag.with(
        "data/tables.xlsx",
        zip(sheets.0.iter().map(|(name, bytes)| (name.clone(), bytes))),
    )
}

#[test]
fn any_file_that_is_edited_removed_or_added_fails_by_name() {
    let (home, bag) = sampled_quarter();
    assert_says(&verdict(&home, &bag), 0, "OK: ");
    for (path, bytes) in &bag.0 {
        assert_says(&verdict(&home, &bag.without(path)), 1, path);
        let named = if path == "tagmanifest-sha256.txt" {
            "these manifests"
        } else {
            path
        };
        assert_says(
            &verdict(&home, &bag.with(path, [bytes.as_slice(), b"\n"].concat())),
            1,
            named,
        );
    }
    for path in ["data/extra.csv", "extra.txt"] {
        assert_says(
            &verdict(&home, &bag.with(path, "")),
            1,
            &format!("{path} was added"),
        );
    }
    assert_says(
        &verdict(&home, &with_a_false_success(&bag).listed_anew()),
        1,
        "listed anew",
    );
}

#[test]
fn the_signing_key_does_not_let_a_table_be_edited() {
    let (home, bag) = sampled_quarter();
    let fails = |forged: Bag, words: &str| {
        assert_says(&verdict(&home, &forged.signed_again(&home)), 1, words)
    };
    assert_says(
        &verdict(&home, &bag.signed_again(&home)),
        0,
        "every table follows",
    );

    let repacked = zip(unzip(&bag.0["data/tables.xlsx"])
        .iter()
        .map(|(name, bytes)| (name.clone(), bytes)));
    assert_ne!(repacked, bag.0["data/tables.xlsx"]);
    assert_says(
        &verdict(
            &home,
            &bag.with("data/tables.xlsx", repacked).signed_again(&home),
        ),
        0,
        "every table follows",
    );

    fails(
        with_a_false_success(&bag),
        "outcome is “achieved” in the pack and “pending” by the records",
    );
    let (first, second) = (bag.line(CHANGES, 2), bag.line(CHANGES, 3));
    fails(
        bag.replacing(CHANGES, second, ""),
        "changes: the pack lacks a row",
    );
    fails(
        bag.replacing(CHANGES, second, &second.repeat(2)),
        "has a row that the records do not give",
    );
    fails(
        bag.replacing(
            CHANGES,
            &[first, second].concat(),
            &[second, first].concat(),
        ),
        CHANGES,
    );
    fails(with_an_edited_workbook(&bag), "data/tables.xlsx");
    fails(
        bag.with("data/changes-2.csv", bag.text(CHANGES)),
        "data/changes-2.csv",
    );
    fails(
        bag.replacing("bag-info.txt", "Bagging", "Approved: yes\nBagging"),
        "bag-info.txt",
    );
    fails(
        bag.stating(|it| it["parameters"]["names"] = json!(["api"])),
        "data/cover.html",
    );
    let inputs = [
        "data/pack.json",
        "data/records.jsonl",
        "data/checkpoint.txt",
    ];
    for (path, bytes) in bag
        .0
        .iter()
        .filter(|(path, _)| path.starts_with("data/") && !inputs.contains(&path.as_str()))
    {
        fails(bag.without(path), path);
        fails(bag.with(path, &bytes[..bytes.len() - 1]), path);
    }
}

#[test]
fn the_signing_key_does_not_let_a_record_be_withheld() {
    let (home, bag) = sampled_quarter();
    let fails = |forged: Bag, words: &str| {
        assert_says(&verdict(&home, &forged.signed_again(&home)), 1, words)
    };
    // Before the period, in it, after it, and ledger-wide.
    for seq in [3, 9, 10, 11] {
        fails(
            bag.withholding(seq),
            &format!("the first bad record is {seq}: its author is gone"),
        );
    }
    fails(
        bag.replacing("data/records.jsonl", bag.line("data/records.jsonl", 9), ""),
        "record is 9: it is missing",
    );
    fails(
        bag.replacing("data/records.jsonl", bag.line("data/records.jsonl", 12), ""),
        "the tail was cut",
    );
    fails(
        bag.stating(|it| it["parameters"]["namespaces"] = json!([])),
        "the first bad record is 7",
    );

    let stripped = with_a_false_success(&bag).without("data/records.jsonl");
    fails(stripped.clone(), "data/records.jsonl is missing");
    let downgraded = verdict(
        &home,
        &stripped
            .stating(|it| it["tables_only"] = json!(true))
            .signed_again(&home),
    );
    assert_says(&downgraded, 0, "Not proven: that the tables follow");
    home.write("held", bag.text("data/checkpoint.txt"));
    assert_says(
        &verify(&home, "forged.zip", &["--checkpoint", "held"]),
        1,
        "holds no records",
    );
}

#[test]
fn stating_other_versions_hides_no_edit_and_never_gives_exit_code_0() {
    let (home, bag) = sampled_quarter();
    let stating = |bag: &Bag, version: &str, number: u32| {
        let said = bag.stating(|it| it[version] = json!(number));
        let shown = version.replace('_', " ");
        let ours = serde_json::from_str::<serde_json::Value>(bag.text("data/pack.json")).unwrap()
            [version]
            .take();
        let said = said.replacing(
            "data/cover.html",
            &format!("{shown} {ours}"),
            &format!("{shown} {number}"),
        );
        verdict(&home, &said.signed_again(&home))
    };
    for version in ["rules_version", "layout_version"] {
        assert_says(&stating(&bag, version, 1000), 0, "every table follows");
        let edited = stating(&with_a_false_success(&bag), version, 1000);
        assert_says(
            &edited,
            4,
            "outcome is “achieved” in the pack and “pending” by the records",
        );
        assert_says(&edited, 4, "a forger could state the same");
        assert_says(
            &stating(&with_a_false_success(&bag), version, 0),
            1,
            "no release has had",
        );
        assert_says(
            &stating(&bag.withholding(9), version, 1000),
            1,
            "the first bad record is 9",
        );
    }
    assert_says(
        &stating(&with_an_edited_workbook(&bag), "rules_version", 1000),
        1,
        "data/tables.xlsx",
    );
    assert_says(
        &stating(&with_an_edited_workbook(&bag), "layout_version", 1000),
        4,
        "Not confirmed: data/tables.xlsx",
    );
    let renamed = with_a_false_success(&bag).replacing(CHANGES, "\"outcome\"", "\"result\"");
    assert_says(
        &stating(&renamed, "layout_version", 1000),
        4,
        "unchecked: “outcome”, “result”",
    );

    let noise = (0..50)
        .map(|n| {
            bag.line(CHANGES, 2)
                .replace("\"api\"", &format!("\"a{n}\""))
        })
        .collect::<String>();
    let drowned = with_a_false_success(&bag);
    let drowned = stating(
        &drowned.with(CHANGES, drowned.text(CHANGES).to_owned() + &noise),
        "rules_version",
        1000,
    );
    assert_says(&drowned, 4, "Differences in the tables: 51.");
    assert_says(&drowned, 4, "outcome is “achieved” in the pack");
}

#[test]
fn a_history_rebuilt_with_the_key_fails_against_a_checkpoint_that_the_auditor_holds() {
    let (home, rebuilt) = (Home::new(), Home::empty("askgot.db"));
    for name in ["askgot.db", "askgot.key"] {
        std::fs::copy(home.path(name), rebuilt.path(name)).unwrap();
    }
    for (home, size) in [(&home, 1), (&rebuilt, 2)] {
        home.import(&[spec("shop", "api", "07-01T09", json!({"size": size}))]);
        super::save_key(home);
    }
    let held = pack(&home, &[]).text("data/checkpoint.txt").to_owned();
    for home in [&home, &rebuilt] {
        home.write("held", held.replace('\n', " \r\n"));
        home.import(&[spec("shop", "api", "08-01T09", json!({"size": 3}))]);
        pack(home, &[]);
        assert_says(
            &verify(home, "pack.zip", &[]),
            0,
            "a rewrite by the key's holder",
        );
    }
    assert_says(
        &verify(&home, "pack.zip", &["--checkpoint", "held"]),
        0,
        "Records 1 to 4 are unchanged since",
    );
    assert_says(
        &verify(&rebuilt, "pack.zip", &["--checkpoint", "held"]),
        1,
        "history was rewritten",
    );
}

#[test]
fn a_pack_of_another_ledger_passes_only_a_weaker_check() {
    let (home, other) = (two_namespaces(), two_namespaces());
    home.write("pack.zip", pack(&other, &[]).zipped());
    assert_says(
        &verify(&home, "pack.zip", &[]),
        1,
        "not signed by the key that was given",
    );
    let weaker = home.run(&["verify", "pack.zip"]);
    assert_says(&weaker, 0, "OK (a weaker verdict");
    assert_says(&weaker, 0, "Not proven: who signed");
}

/// Zips that no verifier may take, each with words of the refusal.
pub fn unsafe_zips(bag: &Bag) -> Vec<(Vec<u8>, &'static str)> {
    let (whole, some, zeros) = (bag.zipped(), vec![b'x'], vec![0; 33 << 20]);
    let plus = |name: &str, bytes: &Vec<u8>| zip(bag.named().chain([(name.to_owned(), bytes)]));
    let renamed = |zip: Vec<u8>, old: &str, new: &str| {
        let mut renamed = zip.clone();
        memchr::memmem::find_iter(&zip, old)
            .for_each(|at| renamed[at..at + new.len()].copy_from_slice(new.as_bytes()));
        renamed
    };
    let records = |zip: &[u8]| {
        memchr::memmem::find_iter(zip, "askgot-pack/data/records.jsonl").collect::<Vec<_>>()
    };
    let (mut flipped, mut huge, mut link) = (whole.clone(), whole.clone(), whole.clone());
    flipped[records(&whole)[0] + 500] ^= 0x10;
    // In the central directory, the size stands 22 bytes before the name, and the file's type 5.
    huge[records(&whole)[1] - 22..][..4].copy_from_slice(&4_000_000_000u32.to_le_bytes());
    link[records(&whole)[1] - 5] = 0xa1;
    let original = (
        "askgot-pack/data/changes.csv/".to_owned(),
        &bag.0["data/changes.csv"],
    );
    let shadowed = zip(bag
        .replacing("data/changes.csv", "outcome", "verdict")
        .named()
        .chain([original]));
    let (files, end) = whole.split_at(whole.len() - 22);
    let commented = [files, &end[..20], &[4, 0], b"note"].concat();
    // The directory is moved, and the zip's end says so.
    let directory = u32::from_le_bytes(end[16..20].try_into().unwrap());
    let (entries, listed) = files.split_at(directory as usize);
    let moved = (directory + 4).to_le_bytes();
    let padded = [entries, b"more", listed, &end[..16], &moved, &[0, 0]].concat();
    // Every offset in this zip allows for what stands before it.
    let mut stub = std::io::Cursor::new(b"#!/bin/sh\n".to_vec());
    stub.set_position(10);
    let mut prefixed = ::zip::ZipWriter::new(stub);
    for (name, bytes) in bag.named() {
        prefixed
            .start_file(name, ::zip::write::SimpleFileOptions::default())
            .unwrap();
        std::io::Write::write_all(&mut prefixed, bytes).unwrap();
    }
    let stray = "before, between or after its files";
    vec![
        ([&whole[..], b"\n"].concat(), stray),
        (commented, stray),
        (padded, stray),
        (prefixed.finish().unwrap().into_inner(), stray),
        ([b"more", &whole[..]].concat(), "damaged"),
        ([&whole[..], &whole].concat(), "damaged"),
        ([&whole[..], b"more", end].concat(), "damaged"),
        (whole[..whole.len() / 2].to_vec(), "damaged"),
        (b"a letter".to_vec(), "no zip"),
        (flipped, "FAILED"),
        (huge, "absurd size"),
        (plus("askgot-pack/data/zeros", &zeros), "absurd size"),
        (link, "outside the pack's folder"),
        (
            plus("askgot-pack/../../escape", &some),
            "outside the pack's folder",
        ),
        (plus("/tmp/escape", &some), "outside the pack's folder"),
        (
            plus("askgot-pack/..\\escape", &some),
            "outside the pack's folder",
        ),
        (plus("beside/file", &some), "outside the pack's folder"),
        (shadowed, "twice"),
        (plus("askgot-pack/data/changes.csv/", &Vec::new()), "twice"),
        (
            plus("askgot-pack/data/more/", &some),
            "a folder with content",
        ),
        (
            renamed(
                plus("askgot-pack/data/changes.tsv", &some),
                "changes.tsv",
                "changes.csv",
            ),
            "FAILED",
        ),
    ]
}

#[test]
fn a_damaged_or_dangerous_zip_is_refused_by_name() {
    let (home, bag) = sampled_quarter();
    let mut said = String::new();
    for (bytes, words) in unsafe_zips(&bag) {
        home.write("bad.zip", bytes);
        let ran = verify(&home, "bad.zip", &[]);
        assert_says(&ran, 1, words);
        said += &ran.out;
    }
    for name in [
        "data/records.jsonl is damaged",
        "data/zeros",
        "../../escape",
        "duplicate",
    ] {
        assert!(said.contains(name), "{name}: {said}");
    }
    assert_says(
        &verify(&home, "absent.zip", &[]),
        2,
        "cannot read absent.zip",
    );
}
