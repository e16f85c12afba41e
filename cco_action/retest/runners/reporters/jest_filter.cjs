// Leaves out the files that cco did not ask for.
const { isIgnored } = require('./report.cjs')

module.exports = (files) => {
  const kept = files.filter((file) => !isIgnored(file))
  // jest 30 looks for each file's path, and earlier versions for an object that holds it.
  return { filtered: kept.flatMap((file) => [file, { test: file }]) }
}
