package dev.whittle.quidem.fuzz;

import com.google.common.collect.Multisets;
import dev.whittle.rules.WhittleRules;

/**
 * Finds out whose fault a call is that stock does not make. Stock spares many calls by luck, so
 * other plans of the statement are run as witnesses.
 */
record CallJudge(Trial trial, Engines engines, Outcome stock) {
  /** Judges a run that gave stock's rows. */
  Finding judgeCalls(Outcome ours) {
    if (ours.callsBeyond(stock).isEmpty()) {
      return judgeFolds(ours);
    }
    Outcome literal = engines.literalWithOurTypes(trial.sql());
    if (ours.callsBeyond(stock, literal).isEmpty()) {
      return Finding.STOCK_SKIPS_CALL;
    }
    if (ours.callsBeyond(stock, literal, engines.unsimplified(trial.sql())).isEmpty()) {
      return Finding.CALCITE_MOVES_CALL;
    }
    if (!literal.ran()) {
      return Finding.FAILS_AS_WRITTEN;
    }
    return isSparedByWhittleAlone(literal) ? Finding.CALCITE_MOVES_OUR_CALL : Finding.EXTRA_CALL;
  }

  private Finding judgeFolds(Outcome ours) {
    return Multisets.containsOccurrences(Multisets.sum(stock.folds(), stock.calls()), ours.folds())
        ? Finding.SAME
        : Finding.FOLDED_AGAIN;
  }

  /** With a sharing rule off, a repeated call is as it should be, so both are switched on. */
  private boolean isSparedByWhittleAlone(Outcome literal) {
    Outcome alone =
        engines.whittleAlone(
            trial.sql(),
            Trial.but(trial.disabled(), WhittleRules.CALC_MARK, WhittleRules.EXPAND_HOIST));
    return alone.ran() && alone.callsBeyond(stock, literal).isEmpty();
  }
}
