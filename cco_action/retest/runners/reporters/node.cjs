// A reporter for `node --test` that reports to cco.
const { resolve } = require('node:path')
const { describeError, write } = require('./report.cjs')

// The error of a test or suite, unless it only passes on that of another.
function ownError({ details }) {
  const error = details?.error
  if (!error || ['subtestsFailed', 'cancelledByParent'].includes(error.failureType)) return undefined
  return error.cause ?? error
}

function resultOf(end, outerError) {
  if (end.skip || end.todo) return { outcome: 'skipped' }
  const error = ownError(end) ?? outerError ?? end.details?.error
  if (end.details?.error?.failureType === 'expectedFailure') return { outcome: 'passed' }
  if (error) return { outcome: 'failed', message: describeError(error) }
  return { outcome: end.expectFailure ? 'expected_failure' : 'passed' }
}

// A test's subtests are its rows.
function* rowsOf(test, names, outerError) {
  for (const subtest of test.children) yield* rowsOf(subtest, [...names, subtest.name], outerError)
  if (test.end && (test.children.length === 0 || ownError(test.end))) {
    yield { row: names.join('/'), ...resultOf(test.end, outerError) }
  }
}

function* casesOf(node, scope, outerError) {
  const isSuite = !node.end || node.end.details?.type === 'suite'
  const error = node.end && ownError(node.end)
  if (isSuite && (node.children.length > 0 || !error)) {
    for (const child of node.children) yield* casesOf(child, [...scope, node.name], error ?? outerError)
  } else {
    for (const row of rowsOf(node, [], outerError)) yield { scope, name: node.name, ...row }
  }
}

module.exports = async function* (events) {
  const topLevel = []
  const open = [] // the test or suite that last started at each depth
  const errorOutput = new Map()
  let currentFile
  for await (const { type, data } of events) {
    if (type === 'test:stdout' && data.message.startsWith('cco: a test file starts')) {
      currentFile = resolve(data.file)
    } else if (type === 'test:stderr') {
      const file = resolve(data.file)
      const line = data.message.match(/^\w*Error\b.*/m)?.[0]
      if (line && !errorOutput.has(file)) errorOutput.set(file, line)
    } else if (type === 'test:start') {
      const node = { name: data.name, file: currentFile ?? data.file, children: [] }
      const siblings = open[data.nesting - 1]?.children ?? topLevel
      siblings.push(node)
      open[data.nesting] = node
    } else if ((type === 'test:pass' || type === 'test:fail') && open[data.nesting]) {
      open[data.nesting].end = data
    }
  }

  const filesWithCases = new Set()
  for (const node of topLevel) {
    // node reports a file as a test if it has no tests, or if its process fails.
    const isFile = node.end?.file === resolve(node.name)
    if (!isFile) {
      filesWithCases.add(node.file)
      for (const each of casesOf(node, [])) write({ file: node.file, ...each })
    } else if (node.end.details?.error && !filesWithCases.has(node.end.file)) {
      const message = errorOutput.get(node.end.file) ?? describeError(node.end.details.error)
      write({ file: node.end.file, outcome: 'unloaded', message })
    }
  }
  write({ outcome: 'end' })
}
