//! Mutates text a word at a time. Few changes of bytes get past the parser, and so few reach the passes.

use fastrand::Rng;

const INTEGERS: &str = "i0 i1 i7 i8 i16 i24 i32 i33 i64 i65 i128 si1 si32 ui8 ui64 index vector<1xi32> vector<2xi1> \
    vector<5xi8> vector<2x2xi32> vector<[4]xi32> vector<i32> tensor<2xi32> tensor<?xi32>";
const FLOATS: &str = "f16 bf16 f32 f64 f80 tf32 f8E5M2 f4E2M1FN vector<1xf32> vector<8xf64> vector<[2]xf32>";
const NUMBERS: &str = "0 1 2 3 5 16 31 32 33 64 65 255 65536 2147483647 4294967296 9223372036854775807";

/// A mutator for libFuzzer, which leaves one change in four to its own.
pub fn mutate_bytes(input: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    let text = str::from_utf8(&input[..size]).ok().filter(|_| rng.u8(..4) != 0);
    match text.map(|text| mutate(text, &mut rng)).filter(|new| new.len() <= max_size) {
        Some(new) => {
            input[..new.len()].copy_from_slice(new.as_bytes());
            new.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(input, size, max_size),
    }
}

/// Changes a type wherever it stands, or one number, or one name to another of its sort.
fn mutate(text: &str, rng: &mut Rng) -> String {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || "%^@_.".contains(c);
    let pieces = text.split_inclusive(|c| !is_in_word(c));
    let mut pieces: Vec<(&str, &str)> =
        pieces.map(|piece| piece.split_at(piece.find(|c| !is_in_word(c)).unwrap_or(piece.len()))).collect();
    let places: Vec<usize> = (0..pieces.len()).filter(|&place| !pieces[place].0.is_empty()).collect();
    let Some(&place) = rng.choice(&places) else { return text.to_owned() };
    let old = pieces[place].0;
    let types = [INTEGERS, FLOATS].into_iter().find(|list| list.split(' ').any(|ty| ty == old));
    let choices: Vec<&str> = match types {
        Some(list) => list.split(' ').collect(),
        None if old.parse::<u64>().is_ok() => NUMBERS.split(' ').collect(),
        None => pieces.iter().map(|piece| piece.0).filter(|word| word.starts_with(&old[..1])).collect(),
    };
    let new = rng.choice(choices).unwrap_or(old);
    for (index, piece) in pieces.iter_mut().enumerate() {
        if index == place || types.is_some() && piece.0 == old {
            piece.0 = new;
        }
    }
    pieces.into_iter().flat_map(<[&str; 2]>::from).collect()
}
