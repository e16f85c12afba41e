// A vitest reporter that reports to cco.
import { createRequire } from 'node:module'

const { describeError, write } = createRequire(import.meta.url)('./report.cjs')

// Once a hook has failed, its tests look like those that are marked as skipped.
const meantToRun = new Set()

function noteCollected(task) {
  if (task.mode === 'run') meantToRun.add(task.id)
  task.tasks?.forEach(noteCollected)
}

function messageOf(error) {
  const message = describeError(error)
  // vitest shortens long values in the message, and gives the lines that differ apart from it.
  return /…|\.\.\.|^Snapshot/.test(message) && error.diff ? `${message}\n${error.diff}` : message
}

function resultOf(test, hookError) {
  const state = test.result?.state
  const error = test.result?.errors?.[0]
  if (state === 'fail' && test.fails && describeError(error) === 'Expect test to fail') return { outcome: 'passed' }
  if (state === 'fail') return { outcome: 'failed', message: messageOf(error) }
  if (hookError && meantToRun.has(test.id)) return { outcome: 'failed', message: messageOf(hookError) }
  if (state === 'pass') return { outcome: test.fails ? 'expected_failure' : 'passed' }
  if (state === 'skip' || test.mode === 'skip' || test.mode === 'todo') return { outcome: 'skipped' }
  return undefined // it never ended
}

function writeSuite(file, suite, scope, outerError) {
  const hookError = suite.result?.errors?.[0] ?? outerError
  for (const task of suite.tasks) {
    if (task.type === 'suite') {
      writeSuite(file, task, [...scope, task.name], hookError)
    } else {
      const result = resultOf(task, hookError)
      if (result) write({ file, scope, name: task.name, ...result })
    }
  }
}

export default class {
  onInit(vitest) {
    vitest.config.snapshotOptions.updateSnapshot = 'none'
  }

  onTestModuleCollected(module) {
    noteCollected(module.task)
  }

  onTestRunEnd(modules) {
    this.onFinished(modules.map((module) => module.task))
  }

  // vitest 2 calls only these two, and vitest 3 all four.
  onCollected(files = []) {
    files.forEach(noteCollected)
  }

  onFinished(files = []) {
    if (this.hasEnded) return
    this.hasEnded = true
    for (const file of files) {
      const error = file.result?.errors?.[0]
      if (error && file.tasks.length === 0) {
        write({ file: file.filepath, outcome: 'unloaded', message: describeError(error) })
      }
      writeSuite(file.filepath, file, [])
    }
    write({ outcome: 'end' })
  }
}
