// What the JavaScript reporters share. reported.py describes the two files.
const { appendFileSync, realpathSync } = require('node:fs')
const { join, resolve } = require('node:path')
const request = require('./request.json')

const { stringify } = JSON // kept now, since a test may replace it
const root = realpathSync(request.root)
const ignoredFiles = new Set(request.ignored_files.map((path) => join(root, path)))

function write(entry) {
  appendFileSync(join(__dirname, 'report.jsonl'), stringify(entry) + '\n')
}

function describeError(error) {
  return String(error?.message || error?.stack || error || '')
}

function isIgnored(file) {
  return Boolean(file) && ignoredFiles.has(resolve(file))
}

module.exports = { describeError, isIgnored, write }
