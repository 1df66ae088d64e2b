#!lua
-- Replaces what one game adds to its players' tallies, unless a later version of the game is already counted.
--
-- KEYS  contributions by game, the overall leaderboard, the variant's leaderboard, each player's tallies
-- ARGV  game, variant, contribution as JSON {version, counts for each player}, each player's id
local old = redis.call('HGET', KEYS[1], ARGV[1])
old = old and cjson.decode(old)
local new = cjson.decode(ARGV[3])
if old and old.version > new.version then return end

for i, counts in ipairs(new.counts) do
  for name, count in pairs(counts) do
    local change = count - (old and old.counts[i][name] or 0)
    redis.call('HINCRBY', KEYS[3 + i], ARGV[2] .. ':' .. name, string.format('%d', change))
    if name == 'wins' then
      -- Wins are negated so that ascending order has the most wins first, and equals in order of id.
      redis.call('ZINCRBY', KEYS[2], 0 - change, ARGV[3 + i])
      redis.call('ZINCRBY', KEYS[3], 0 - change, ARGV[3 + i])
    end
  end
end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
