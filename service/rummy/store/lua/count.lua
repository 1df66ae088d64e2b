#!lua
-- Changes an app's tallies and leads for one game, unless what the change was worked out from may have changed.
--
-- KEYS  the writes' keys
-- ARGV  for each write: command, number of keys, number of arguments, the arguments
-- The first writes are conditions, named only_if: a key, the reply expected, a command and its arguments.
-- Returns 1 if it wrote.
local key, at = 1, 1
while ARGV[at] do
  local name, keys, args = ARGV[at], tonumber(ARGV[at + 1]), tonumber(ARGV[at + 2])
  local words = {unpack(KEYS, key, key + keys - 1)}
  for i = 1, args do words[keys + i] = ARGV[at + 2 + i] end
  if name ~= 'only_if' then
    redis.call(name, unpack(words))
  elseif (redis.call(words[3], words[1], unpack(words, 4)) or '') ~= words[2] then
    return 0
  end
  key, at = key + keys, at + 3 + args
end
return 1
