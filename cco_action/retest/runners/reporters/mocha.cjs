// A mocha reporter that reports to cco.
const { resolve } = require('node:path')
const { describeError, isIgnored, write } = require('./report.cjs')

const unloaded = new Set()

// mocha gives up at the first file that does not load, so hand it one file at a time.
function loadFilesSeparately(Mocha) {
  const load = Mocha.prototype.loadFilesAsync
  Mocha.prototype.loadFilesAsync = async function (...options) {
    const { files } = this
    for (const file of files) {
      this.files = [file]
      try {
        await load.apply(this, options)
      } catch (error) {
        unloaded.add(resolve(file))
        write({ file: resolve(file), outcome: 'unloaded', message: String(error) })
      }
    }
    this.files = files
  }
}

// The project's own copy is already loaded, and cannot be found by name from this folder.
const Mocha = Object.values(require.cache)
  .map((module) => module.exports)
  .find((exported) => typeof exported === 'function' && exported.prototype?.loadFilesAsync)
if (Mocha) loadFilesSeparately(Mocha)

// Files that were not asked for are still loaded, since their root hooks and their `only` apply to all files.
function prepare(suite) {
  suite.bail(false)
  suite.tests = suite.tests.filter((test) => !isIgnored(test.file) && !unloaded.has(test.file))
  suite.suites.forEach(prepare)
}

module.exports = class {
  constructor(runner) {
    const results = new Map()
    const record = (test, outcome, error) => {
      const original = test.retriedTest?.() ?? test
      if (results.get(original)?.outcome !== 'failed') results.set(original, { outcome, message: describeError(error) })
    }
    const recordHook = (hook, error) => {
      hook.parent.eachTest((test) => {
        const isChosen = runner._grep.test(test.fullTitle()) !== Boolean(runner._invert)
        if (isChosen && !results.has(test)) record(test, test.isPending() ? 'skipped' : 'failed', error)
      })
      if (hook.ctx?.currentTest?.state) record(hook.ctx.currentTest, 'failed', error) // the hook came after it
    }

    runner.on('start', () => prepare(runner.suite))
    runner.on('pass', (test) => record(test, 'passed'))
    runner.on('pending', (test) => record(test, 'skipped'))
    runner.on('fail', (runnable, error) => {
      if (runnable.type === 'hook') recordHook(runnable, error)
      if (runnable.type === 'test') record(runnable, 'failed', error)
    })
    runner.on('end', () => {
      for (const [test, result] of results) {
        write({ file: test.file, scope: test.titlePath().slice(0, -1), name: test.title, ...result })
      }
      write({ outcome: 'end' })
    })
  }

  done(failures, exit) {
    exit(failures + unloaded.size)
  }
}
