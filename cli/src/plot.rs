//! A week of balances on one line.

use notify_types::Balance;

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const COLUMNS: usize = 21;
const COLUMN_NANOS: u64 = 8 * 3600 * 1_000_000_000;

/// Each column is the last balance of its eight hours, or blank if there is none. The bars span the
/// lowest column to the highest, so that a slow fall shows as well as a fast one.
pub fn plot(balances: &[Balance]) -> String {
    let end = balances.iter().map(|balance| balance.at).max().unwrap_or(0);
    let mut columns = [None; COLUMNS];
    for balance in balances {
        if let Some(column) =
            columns.iter_mut().nth_back(((end - balance.at) / COLUMN_NANOS) as usize)
        {
            *column = Some(balance.cycles);
        }
    }
    let values = || columns.iter().flatten().copied();
    let (lowest, highest) = (values().min().unwrap_or(0), values().max().unwrap_or(0));
    let bar = |cycles: u128| {
        let depth = (highest - cycles) as f64 / (highest - lowest).max(1) as f64;
        BARS[((1.0 - depth) * (BARS.len() - 1) as f64).round() as usize]
    };
    columns.iter().map(|column| column.map_or(' ', bar)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plotted(columns: impl IntoIterator<Item = (u64, u128)>) -> String {
        let balance = |(column, cycles)| Balance { at: column * COLUMN_NANOS, cycles };
        plot(&columns.into_iter().map(balance).collect::<Vec<_>>())
    }

    #[test]
    fn a_fall_a_top_up_and_a_gap_show_at_any_size() {
        for unit in [1, 1 << 120] {
            let week = [(0, 17), (1, 16), (2, 10), (5, 17)].map(|(at, cycles)| (at, cycles * unit));
            assert_eq!(plotted(week), format!("{:>21}", "█▇▁  █"));
        }
    }

    #[test]
    fn a_steady_balance_is_level_and_older_ones_are_left_out() {
        assert_eq!(plotted([(0, 900), (30, 5), (31, 5)]).trim(), "██");
        assert_eq!(plotted([]).trim(), "");
    }
}
