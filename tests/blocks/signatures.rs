//! The original's vectors, and the search against a plain one and against rsync's.

use kernwerk::{
    Run,
    blocks::{Hash, Manifest, Signature},
};

use crate::{
    noise,
    support::{Random, Trial, once},
};

pub fn cases() -> Vec<Trial> {
    once!(
        the_originals_vectors_come_out,
        long_padding_is_like_bytes_of_the_file,
        the_search_finds_what_a_plain_one_does,
        the_search_finds_the_blocks_that_rsync_reuses,
        collisions_do_not_hide_blocks,
        stored_manifests_are_checked
    )
}

fn sign(bytes: &[u8], block_size: usize) -> Signature {
    Manifest::of_bytes(bytes, block_size, &Run::new()).unwrap().files()[0].clone()
}

fn the_originals_vectors_come_out() {
    let generated = |length: u32| (1..=length).map(|at| (at.wrapping_mul(2654435761) >> 24) as u8).collect::<Vec<_>>();
    let first_8_bytes = |hash: &Hash| u64::from_be_bytes(*hash.first_chunk().unwrap());
    for (bytes, block_size, file_hash, blocks) in [
        (Vec::new(), 8, 0xcf83e1357eefb8bd, &[][..]),
        (b"abc".to_vec(), 8, 0xddaf35a193617aba, &[(0x2461, 0xeedcaf4ef072b245)]),
        (vec![0xff; 33], 33, 0x94cfc692cf6f82a9, &[(0xff, 0x94cfc692cf6f82a9)]),
        (
            generated(100),
            40,
            0xd9ad5c11387914d4,
            &[(0xc56062b6, 0x9ead4124d439586c), (0x233351b0, 0x6c4caa750124751d), (0x8cf1310e, 0xdebd1b875ac6e335)],
        ),
        (generated(1), 300, 0xdfe5b37278b22896, &[(0x8f757fe4, 0x7cd1873d1a2e65fd)]),
        (
            generated(1024),
            512,
            0x3ca44df3a191cebb,
            &[(0x0a47286d, 0x9d7b7d5d2a224035), (0xc1fcb651, 0xf1a937bee76b5238)],
        ),
        (
            generated(5000),
            4096,
            0xcee52b814a9f04f4,
            &[(0x78c7ad7e, 0x4d0cfd1be6a6c02c), (0x0a1d2e76, 0xc47d879c40701b38)],
        ),
    ] {
        let found = sign(&bytes, block_size);
        assert_eq!(first_8_bytes(&found.hash), file_hash);
        assert_eq!(found.length, bytes.len() as u64);
        let checksums: Vec<_> = found.blocks.iter().map(|block| (block.weak, first_8_bytes(&block.hash))).collect();
        assert_eq!(checksums, blocks);
    }

    let diff = |a: &[u8], b: &[u8]| sign(a, 4).diff(&sign(b, 4)).unwrap();
    assert_eq!(diff(b"AAAABBBBAAAACC", b"BBBBAAAAXXXXAAAACC"), [Some(1), Some(0), None, Some(0), Some(3)]);
    assert_eq!(diff(b"AAAABBBB", b"xAAAABBBB"), [None; 3]);
    assert_eq!(diff(b"ab\x01\x02", b"ab"), [Some(0)]);
}

fn long_padding_is_like_bytes_of_the_file() {
    let bytes = noise(100, 1);
    let padded: Vec<_> = bytes.iter().copied().chain((1..).map(|at: u32| at as u8)).take(40_001).collect();
    let signature = sign(&bytes, padded.len());
    assert_eq!(signature.blocks, sign(&padded, padded.len()).blocks);
    assert_eq!(signature.search_bytes(&[b"x", &bytes[..]].concat(), &Run::new()).unwrap(), [Some(1)]);
}

fn the_search_finds_what_a_plain_one_does() {
    let mut random = Random(1);
    for case in 0..300 {
        let block_size = [1, 3, 32, 33, 64, 100][case % 6];
        let letters = [1, 2, 200][case / 6 % 3];
        let old: Vec<_> = (0..random.below(900)).map(|_| random.below(letters) as u8).collect();
        let mut new = Vec::new();
        for _ in 0..4 {
            new.extend(old.iter().skip(random.below(900)).take(random.below(400)));
            new.push(1);
        }

        let first_offset = |block: &[u8]| old.windows(block.len()).position(|window| window == block);
        let expected: Vec<_> = new.chunks(block_size).map(|block| Some(first_offset(block)? as u64)).collect();
        assert_eq!(sign(&new, block_size).search_bytes(&old, &Run::new()).unwrap(), expected, "case {case}");
    }
}

fn the_search_finds_the_blocks_that_rsync_reuses() {
    const BLOCKS: usize = 100;
    let mut random = Random(2);
    for (seed, block_size) in (0..).zip([64, 100, 700, 4096]) {
        // The high bit is set, so that a byte without it can stand for a block.
        let signed: Vec<_> = noise(BLOCKS * block_size, seed).iter().map(|byte| byte | 0x80).collect();
        let mut edited = signed.clone();
        for _ in 0..20 {
            let start = random.below(edited.len() - block_size);
            edited.splice(start..start + random.below(block_size), vec![0xff; random.below(50)]);
        }
        edited.rotate_left(random.below(signed.len() / 2));

        let options = fast_rsync::SignatureOptions { block_size: block_size as u32, crypto_hash_size: 16 };
        let mut delta = Vec::new();
        fast_rsync::diff(&fast_rsync::Signature::calculate(&signed, options).index(), &edited, &mut delta).unwrap();
        // Applied to blocks that hold their own numbers, the delta shows where it puts each.
        let numbers: Vec<_> = (0..signed.len()).map(|at| (at / block_size) as u8).collect();
        let mut placed = Vec::new();
        fast_rsync::apply(&numbers, &delta, &mut placed).unwrap();
        let offset_of = |block: usize| placed.iter().position(|&byte| usize::from(byte) == block);
        let expected: Vec<_> = (0..BLOCKS).map(|block| Some(offset_of(block)? as u64)).collect();

        assert!((BLOCKS / 2..BLOCKS).contains(&expected.iter().flatten().count()));
        assert_eq!(sign(&signed, block_size).search_bytes(&edited, &Run::new()).unwrap(), expected);
    }
}

/// Each window of the periodic parts has the weak checksum 0. Hashing them all would take hours.
fn collisions_do_not_hide_blocks() {
    const BLOCK_SIZE: usize = 16384;
    let periodic = |period: usize, seed, length| noise(period, seed).into_iter().cycle().take(length);
    let random_block = noise(BLOCK_SIZE, 1);

    let mut new: Vec<_> = periodic(32, 0, BLOCK_SIZE).collect();
    new.extend(&random_block);
    new.extend([0; BLOCK_SIZE]);

    let mut old = vec![7; 1 << 22];
    for seed in 2..130 {
        old.extend(periodic(BLOCK_SIZE / 2, seed, 2 * BLOCK_SIZE));
    }
    old.push(1);
    old.extend(&random_block);
    old.extend([0; 40000]);

    let found = sign(&new, BLOCK_SIZE).search_bytes(&old, &Run::new()).unwrap();
    assert_eq!(found[..2], [None, Some((1 << 23) + 1)]);
    assert!(found[2].is_some(), "{found:?}");
}

fn stored_manifests_are_checked() {
    // Where the fields of a manifest and of its first file start.
    const VERSION: usize = 8;
    const FILE_COUNT: usize = 16;
    const PATH_BYTES: usize = 24;
    const LENGTH: usize = 32;
    const BLOCK_SIZE: usize = 40;
    const PATH: usize = 56;

    let stored = include_bytes!("fixtures/version_1.manifest");
    let manifest = Manifest::load(stored).unwrap();
    assert_eq!(manifest.files()[0].path, "aa/bb");
    assert_eq!(manifest.files()[0].blocks, sign(b"abc", 8).blocks);
    assert_eq!(manifest.save().unwrap(), stored);
    assert!((0..stored.len()).all(|length| Manifest::load(&stored[..length]).is_err()));

    // The checksum at the end is made to fit the change.
    let error_with = |field: usize, bytes: &[u8]| {
        let mut changed = stored[..stored.len() - size_of::<Hash>()].to_vec();
        changed[field..][..bytes.len()].copy_from_slice(bytes);
        changed.extend(sign(&changed, 0).hash);
        Manifest::load(&changed).unwrap_err().to_string()
    };
    for path in ["../bb", "/aabb", "a/../", "a//bb", "./abb", "aa\0bb"] {
        assert!(error_with(PATH, path.as_bytes()).contains("no path within a folder"), "{path}");
    }
    for field in [FILE_COUNT, PATH_BYTES, LENGTH] {
        assert!(error_with(field, &[0xFF; 8]).contains("claims more"), "{field}");
    }
    assert!(error_with(BLOCK_SIZE, &[0; 8]).contains("block size"));
    assert!(error_with(VERSION, &[2]).contains("later release"));
}
