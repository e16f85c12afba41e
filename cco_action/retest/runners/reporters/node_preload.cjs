// `node --test` starts a process for each test file, and this runs first in it.
const { writeSync } = require('node:fs')
const { isIgnored } = require('./report.cjs')

// The variable keeps this out of the processes that a test forks.
if (process.env.NODE_TEST_CONTEXT && !process.env.CCO_TEST_FILE) {
  process.env.CCO_TEST_FILE = process.argv[1]
  if (isIgnored(process.argv[1])) process.exit(0)
  // A test's events name the file that calls `test`, which may be a helper. Events of output name this one.
  writeSync(1, 'cco: a test file starts\n')
}
