#!lua
-- Appends events, with all that must follow from them, if the log is still as the writer saw it.
-- Redis does not undo a script that fails, so every check comes before the first write.
--
-- KEYS  log, head, apps with webhooks, due webhooks, idempotency record (or the head again), one for each write
-- ARGV  game, head as seen, seq as seen, new head, app to notify or "", now, due notice or "",
--       number of entries, the entries, then for each write: command, number of arguments, the arguments
-- Returns 1; 0 if the log has moved on or the idempotency key was used; -1 if the log was cut short.
local game, seq, app, entries = ARGV[1], tonumber(ARGV[3]), ARGV[5], tonumber(ARGV[8])

if (redis.pcall('GET', KEYS[2]) or '') ~= ARGV[2] or redis.pcall('XLEN', KEYS[1]) ~= seq then return 0 end
if KEYS[5] ~= KEYS[2] and redis.call('EXISTS', KEYS[5]) == 1 then return 0 end

for i = 1, entries do
  -- Only the first can fail: a stream remembers the id of an entry that was deleted from its end.
  if redis.pcall('XADD', KEYS[1], (seq + i) .. '-0', 'e', ARGV[8 + i]).err then return -1 end
end
redis.call('SET', KEYS[2], ARGV[4])

local at = 9 + entries
for i = 6, #KEYS do
  local last = at + 1 + tonumber(ARGV[at + 1])
  redis.call(ARGV[at], KEYS[i], unpack(ARGV, at + 2, last))
  at = last + 1
end

if app ~= '' and redis.call('SISMEMBER', KEYS[3], app) == 1 then
  if redis.call('ZADD', KEYS[4], 'NX', ARGV[6], game) == 1 then
    redis.call('PUBLISH', 'rummy:due', 'webhooks ' .. game:sub(1, 1))
  end
end
if ARGV[7] ~= '' then redis.call('PUBLISH', 'rummy:due', ARGV[7]) end
redis.call('PUBLISH', 'rummy:appended', game)
return 1
