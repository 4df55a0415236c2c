/** What every command shares: its streams and environment, tables, JSON, progress and exit statuses. */
@NullMarked
package io.accelport.cli.terminal;

import org.jspecify.annotations.NullMarked;
