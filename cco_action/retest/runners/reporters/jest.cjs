// A jest reporter that reports to cco.
const { describeError, write } = require('./report.cjs')

function resultOf(test, fileError) {
  const message = test.failureMessages[0] ?? ''
  if (message.includes('Failing test passed even though it was supposed to fail')) return { outcome: 'passed', message }
  if (test.status === 'failed') return { outcome: 'failed', message }
  if (test.status !== 'passed') return { outcome: 'skipped' }
  if (fileError) return { outcome: 'failed', message: describeError(fileError) } // from afterAll
  return { outcome: test.failing ? 'expected_failure' : 'passed' }
}

module.exports = class {
  onTestResult(_, { testFilePath: file, testResults, testExecError }) {
    if (testExecError && testResults.length === 0) {
      write({ file, outcome: 'unloaded', message: describeError(testExecError) })
    }
    for (const test of testResults) {
      write({ file, scope: test.ancestorTitles, name: test.title, ...resultOf(test, testExecError) })
    }
  }

  onRunComplete() {
    write({ outcome: 'end' })
  }
}
