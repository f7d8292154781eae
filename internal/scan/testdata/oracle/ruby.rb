# For each path on stdin, print its comments' byte ranges by Ruby's own parser.
require "json"
require "prism"

$stdin.each_line(chomp: true) do |path|
  result = Prism.parse_file(path)
  ranges = result.comments.map { |c| [c.location.start_offset, c.location.end_offset] }
  puts JSON.generate(result.success? ? ranges : nil)
end
