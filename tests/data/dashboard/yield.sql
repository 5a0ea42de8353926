-- Puts weekend.sql under the policy yield. t01 grows, t03 runs its slowest variant just now, t10 is dying,
-- and t11 lacks a variant. The others are on a plateau.
BEGIN;
UPDATE campaign SET trend = 'plateau', yield = 0.0001, portion = 0.007, slice = 1200000000 WHERE ended_at IS NULL;
UPDATE campaign SET trend = 'growing', yield = 0.2, portion = 0.31, coverage_variant = 'none' WHERE id = 4001;
UPDATE campaign SET coverage_variant = 'none' WHERE id = 4003;
UPDATE campaign SET trend = 'dying', dying_on = 4 WHERE id = 4010;
UPDATE campaign SET variant_problem = 'the variant <b> is left out: no such file' WHERE id = 4011;
UPDATE attempt SET variant = 'none', levers = '["dictionary"]' WHERE campaign_id = 4001;
INSERT INTO credit (target, kind, name, attempts, cpu_time, new_edges, new_bugs) VALUES
	('t01', 'variant', 'address', 12, 7200000000, 310, 2),
	('t01', 'variant', 'none', 110, 64800000000, 8509, 1),
	('t01', 'lever', 'dictionary', 30, 18000000000, 1400, 0);
COMMIT;
