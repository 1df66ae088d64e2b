#!lua
-- Appends events and makes the projections' writes, if the log is still as the writer saw it.
-- Redis does not undo a script that fails, so every check comes before the first write.
--
-- KEYS  log, head, the idempotency record if there is one, then the writes' keys
-- ARGV  game, head as seen, seq as seen, new head, number of idempotency records (0 or 1), number of entries,
--       the entries, then for each write: command, number of keys, number of arguments, the arguments
-- Publishes the game's id and its new seq, and returns an AppendResult.
local APPENDED, CONFLICT, TRUNCATED = 1, 0, -1
local game, seq, records, entries = ARGV[1], tonumber(ARGV[3]), tonumber(ARGV[5]), tonumber(ARGV[6])

if (redis.pcall('GET', KEYS[2]) or '') ~= ARGV[2] or redis.pcall('XLEN', KEYS[1]) ~= seq then return CONFLICT end
if records == 1 and redis.call('EXISTS', KEYS[3]) == 1 then return CONFLICT end

for i = 1, entries do
  -- Only the first can fail: a stream remembers the id of an entry that was deleted from its end.
  if redis.pcall('XADD', KEYS[1], (seq + i) .. '-0', 'e', ARGV[6 + i]).err then return TRUNCATED end
end
redis.call('SET', KEYS[2], ARGV[4])

-- The one write that is not a Redis command: it makes the game due only if its app is in the set.
local function due_if_member(set, due, app, now, channel, notice)
  if redis.call('SISMEMBER', set, app) == 1 and redis.call('ZADD', due, 'NX', now, game) == 1 then
    redis.call('PUBLISH', channel, notice)
  end
end

local key, at = 3 + records, 7 + entries
while ARGV[at] do
  local name, keys, args = ARGV[at], tonumber(ARGV[at + 1]), tonumber(ARGV[at + 2])
  local words = {unpack(KEYS, key, key + keys - 1)}
  for i = 1, args do words[keys + i] = ARGV[at + 2 + i] end
  if name == 'due_if_member' then due_if_member(unpack(words)) else redis.call(name, unpack(words)) end
  key, at = key + keys, at + 3 + args
end

redis.call('PUBLISH', 'rummy:appended', game .. ' ' .. (seq + entries))
return APPENDED
