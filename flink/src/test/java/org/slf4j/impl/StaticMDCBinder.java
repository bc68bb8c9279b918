package org.slf4j.impl;

import org.slf4j.helpers.NOPMDCAdapter;
import org.slf4j.spi.MDCAdapter;

/** The other half of {@link StaticLoggerBinder}. */
public final class StaticMDCBinder {
  public static StaticMDCBinder getSingleton() {
    return new StaticMDCBinder();
  }

  public MDCAdapter getMDCA() {
    return new NOPMDCAdapter();
  }
}
