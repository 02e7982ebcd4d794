//! The tree and the note against independent implementations.

use signed_note::{StandardVerifier, VerifierList};
use tlog_tiles::tlog;

use super::note::SignatureError;
use super::proof::*;
use super::*;

use crate::record::{Bytes, Hash};

#[derive(Default)]
struct Oracle(Vec<tlog::Hash>);

impl tlog::HashReader for Oracle {
    fn read_hashes(&self, indexes: &[u64]) -> Result<Vec<tlog::Hash>, tlog::Error> {
        Ok(indexes
            .iter()
            .map(|index| self.0[*index as usize])
            .collect())
    }
}

fn both(size: u64) -> (Vec<Hash>, Oracle) {
    let mut oracle = Oracle::default();
    for leaf in 0..size {
        let stored = tlog::stored_hashes(leaf, &leaf.to_be_bytes(), &oracle).unwrap();
        oracle.0.extend(stored);
    }
    (
        (0..size)
            .map(|leaf| Hash::of(&[&[0], &leaf.to_be_bytes()]))
            .collect(),
        oracle,
    )
}

fn hashes(nodes: Vec<std::ops::Range<u64>>, leaves: &[Hash]) -> Vec<Hash> {
    let subtree = |it: Subtree| Tree::root_of(it.leaves().map(|leaf| leaves[leaf as usize]));
    nodes
        .into_iter()
        .map(|node| {
            fold(
                &Subtree::covering(node)
                    .into_iter()
                    .map(subtree)
                    .collect::<Vec<_>>(),
            )
        })
        .collect()
}

fn ours(theirs: Vec<tlog::Hash>) -> Vec<Hash> {
    theirs.into_iter().map(|hash| Bytes(hash.0)).collect()
}

fn spoiled(proof: &[Hash]) -> Vec<Vec<Hash>> {
    let flipped = (0..proof.len()).map(|index| {
        let mut copy = proof.to_vec();
        copy[index].0[0] ^= 1;
        copy
    });
    flipped
        .chain([[proof, &[Hash::ZERO]].concat()])
        .chain(proof.split_last().map(|(_, rest)| rest.to_vec()))
        .collect()
}

#[test]
fn roots_and_proofs_agree_with_tlog_tiles_and_spoiled_proofs_fail() {
    let (leaves, oracle) = both(70);
    let roots: Vec<Hash> = (0..=leaves.len())
        .map(|size| Tree::root_of(leaves[..size].iter().copied()))
        .collect();
    for size in 1..=leaves.len() as u64 {
        let root = roots[size as usize];
        assert_eq!(root.0, tlog::tree_hash(size, &oracle).unwrap().0);
        for leaf in 0..size {
            let proof = hashes(inclusion_nodes(leaf, size), &leaves);
            assert_eq!(
                proof,
                ours(tlog::prove_record(size, leaf, &oracle).unwrap())
            );
            let holds =
                |proof: &[Hash]| check_inclusion(leaf, leaves[leaf as usize], size, root, proof);
            assert!(holds(&proof) && !spoiled(&proof).iter().any(|bad| holds(bad)));

            let proof = hashes(consistency_nodes(leaf + 1, size), &leaves);
            assert_eq!(
                proof,
                ours(tlog::prove_tree(size, leaf + 1, &oracle).unwrap())
            );
            let holds = |proof: &[Hash]| {
                check_consistency(leaf + 1, roots[leaf as usize + 1], size, root, proof)
            };
            assert!(holds(&proof) && !spoiled(&proof).iter().any(|bad| holds(bad)));
            assert!(!check_consistency(leaf + 1, Hash::ZERO, size, root, &proof));
        }
    }
}

#[test]
fn stored_subtrees_are_those_of_tlog_tiles() {
    let (leaves, oracle) = both(1100);
    let (mut tree, mut count) = (Tree::default(), 0);
    for leaf in leaves {
        tree.push(leaf, |subtree, hash| {
            count += 1;
            assert_eq!(
                hash.0,
                oracle.0[tlog::stored_hash_index(subtree.height as u8, subtree.index) as usize].0
            );
        });
    }
    assert_eq!(count, 4 + 2 + 1);
}

#[test]
fn our_checkpoints_open_with_signed_note_and_tlog_tiles() {
    let key = SignerKey::new("example.com/ledger", &Bytes([3; 32])).unwrap();
    let claim = Checkpoint {
        origin: "example.com/ledger".into(),
        size: 12,
        root: Bytes([9; 32]),
    };
    let text = claim.clone().sign(&key).to_string();
    let theirs = signed_note::Note::from_bytes(text.as_bytes()).unwrap();
    let verifier = StandardVerifier::new(&key.public().to_string()).unwrap();
    assert_eq!(
        theirs
            .verify(&VerifierList::new(vec![Box::new(verifier)]))
            .unwrap()
            .0
            .len(),
        1
    );
    let read = tlog_tiles::Checkpoint::from_bytes(theirs.text()).unwrap();
    assert_eq!(
        (read.origin(), read.size(), read.hash().0),
        ("example.com/ledger", 12, [9; 32])
    );
    assert_eq!(
        SignedCheckpoint::from_saved(text.replace('\n', "\r\n").trim_end())
            .unwrap()
            .claim,
        claim
    );
}

#[test]
fn their_notes_are_ours_byte_for_byte() {
    use base64::Engine;
    let key = SignerKey::new("a", &Bytes([3; 32])).unwrap();
    let public = key.public().to_string();
    let secret = base64::engine::general_purpose::STANDARD.encode([&[1][..], &[3; 32]].concat());
    let signer =
        signed_note::StandardSigner::new(&format!("PRIVATE+KEY+{}+{secret}", &public[..10]))
            .unwrap();
    let mut theirs = signed_note::Note::new(b"text\n", &[]).unwrap();
    theirs.add_sigs(&[&signer]).unwrap();
    assert_eq!(
        theirs.to_bytes(),
        key.sign("text\n").to_string().into_bytes()
    );
}

#[test]
fn an_unknown_key_and_a_bad_signature_are_told_apart() {
    let key = |seed| SignerKey::new("a", &Bytes([seed; 32])).unwrap();
    let note = key(1).sign("text\n");
    assert_eq!(note.check(key(2).public()), Err(SignatureError::UnknownKey));
    let edited: Note = note.to_string().replace("text", "next").parse().unwrap();
    assert_eq!(
        edited.check(key(1).public()),
        Err(SignatureError::BadSignature)
    );
}

/// The vectors were made from the page's words alone, with Python and OpenSSL.
#[test]
fn the_vectors_of_the_format_page_hold() {
    let page = include_str!("../../docs/format.md")
        .split_once("## Test vectors")
        .unwrap()
        .1;
    let blocks: Vec<&str> = page
        .split("```")
        .skip(1)
        .step_by(2)
        .map(|block| block.split_once('\n').unwrap().1)
        .collect();
    let [key, lines, early, newest, inclusion, consistency] = blocks[..] else {
        panic!("{} blocks", blocks.len())
    };
    let records: Vec<_> = lines
        .lines()
        .map(|line| crate::record::Record::from_line(line).unwrap())
        .collect();
    let (early, newest): (SignedCheckpoint, SignedCheckpoint) =
        (early.parse().unwrap(), newest.parse().unwrap());
    let signer = SignerKey::new("example.com/ledger", &Bytes([1; 32])).unwrap();
    assert_eq!(
        (signer.public().to_string().as_str(), &early),
        (key.trim(), &early.claim.clone().sign(&signer))
    );

    let trusted = vec![key.parse().unwrap()];
    let mut verifier = Verifier::new(Claims {
        newest: Some(newest.clone()),
        outside: super::Outside::of(Some(early.clone())),
        trusted,
        ..Claims::default()
    });
    for record in &records {
        verifier.push(Ok(record));
    }
    verifier.close();
    let verdict = verifier.finish();
    assert_eq!(
        (&verdict.faults, verdict.anchor, verdict.erased.to_string()),
        (&vec![], Some(Anchor { size: 3 }), "3".into())
    );

    let proof = |block: &str| {
        block
            .lines()
            .map(|line| Hash::from_hex(line).unwrap())
            .collect::<Vec<_>>()
    };
    assert!(check_inclusion(
        2,
        records[2].hash,
        5,
        newest.claim.root,
        &proof(inclusion)
    ));
    assert!(check_consistency(
        3,
        early.claim.root,
        5,
        newest.claim.root,
        &proof(consistency)
    ));
}
