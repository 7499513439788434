//! Times whole counts of empty boards on one thread. It needs no server, so it builds quickly:
//!
//! ```sh
//! cargo bench --no-default-features --bench solver -- [N...]
//! ```

use std::error::Error;
use std::time::Instant;

const ROUNDS: usize = 3;

fn main() -> Result<(), Box<dyn Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    // Cargo passes `--bench`.
    let arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let sizes: Vec<_> = arguments.map(|n| n.parse()).collect::<Result<_, _>>()?;
    for n in if sizes.is_empty() { vec![17, 18, 19, 20] } else { sizes } {
        let problem = nqueens::Problem::new(n)?;
        let mut rounds = Vec::new();
        for _ in 0..ROUNDS {
            let start = Instant::now();
            let count = nqueens::count(&problem)?;
            rounds.push((start.elapsed(), count));
        }
        rounds.sort();
        let (median, count) = rounds[ROUNDS / 2];
        println!("n = {n}: {count} solutions in {median:.2?}");
    }
    Ok(())
}
