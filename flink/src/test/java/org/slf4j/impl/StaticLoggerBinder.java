package org.slf4j.impl;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.slf4j.ILoggerFactory;
import org.slf4j.event.SubstituteLoggingEvent;
import org.slf4j.helpers.NOPLogger;
import org.slf4j.helpers.SubstituteLogger;

/** The binding of SLF4J for the tests. It keeps what Whittle logs, and drops the rest. */
public final class StaticLoggerBinder {
  public static final Queue<SubstituteLoggingEvent> EVENTS = new ConcurrentLinkedQueue<>();

  public static StaticLoggerBinder getSingleton() {
    return new StaticLoggerBinder();
  }

  public ILoggerFactory getLoggerFactory() {
    return name ->
        name.startsWith("dev.whittle")
            ? new SubstituteLogger(name, EVENTS, false)
            : NOPLogger.NOP_LOGGER;
  }
}
