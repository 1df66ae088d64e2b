#!lua flags=allow-oom
-- Writes what was derived from a log, unless the log has moved on since it was read.
-- It runs even at maxmemory, since archiving needs it to free memory.
--
-- KEYS  head, then the writes' keys
-- ARGV  head as seen, then for each write: command, number of keys, number of arguments, the arguments
-- The first writes may be conditions, named only_if: a key, the reply expected, a command and its arguments.
-- Returns 1 if it wrote.
if (redis.pcall('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
local key, at = 2, 2
while ARGV[at] do
  local name, keys, args = ARGV[at], tonumber(ARGV[at + 1]), tonumber(ARGV[at + 2])
  local words = {unpack(KEYS, key, key + keys - 1)}
  for i = 1, args do words[keys + i] = ARGV[at + 2 + i] end
  if name ~= 'only_if' then
    redis.call(name, unpack(words))
  elseif tostring(redis.pcall(words[3], words[1], unpack(words, 4)) or '') ~= words[2] then
    return 0
  end
  key, at = key + keys, at + 3 + args
end
return 1
