* shattered-set. The optimum is the VC dimension.
* The objective is negated: this file minimizes.
* v_pick_0_0: element 0 of the set is 1
* v_pick_0_1: element 0 of the set is 2
* v_pick_0_2: element 0 of the set is 3
* v_pick_1_0: element 1 of the set is 1
* v_pick_1_1: element 1 of the set is 2
* v_pick_1_2: element 1 of the set is 3
* v_mix_0_0: pattern 0 comes from 0
* v_mix_0_1: pattern 0 comes from 1
* v_mix_0_2: pattern 0 comes from 2
* v_mix_0_3: pattern 0 comes from 3
* v_mix_1_0: pattern 1 comes from 0
* v_mix_1_1: pattern 1 comes from 1
* v_mix_1_2: pattern 1 comes from 2
* v_mix_1_3: pattern 1 comes from 3
* v_mix_2_0: pattern 10 comes from 0
* v_mix_2_1: pattern 10 comes from 1
* v_mix_2_2: pattern 10 comes from 2
* v_mix_2_3: pattern 10 comes from 3
* v_mix_3_0: pattern 11 comes from 0
* v_mix_3_1: pattern 11 comes from 1
* v_mix_3_2: pattern 11 comes from 2
* v_mix_3_3: pattern 11 comes from 3
* v_share_0_0: share[0,0]
* v_share_0_1: share[0,1]
* v_share_0_2: share[0,2]
* v_share_1_0: share[1,0]
* v_share_1_1: share[1,1]
* v_share_1_2: share[1,2]
* v_share_2_0: share[2,0]
* v_share_2_1: share[2,1]
* v_share_2_2: share[2,2]
* v_share_3_0: share[3,0]
* v_share_3_1: share[3,1]
* v_share_3_2: share[3,2]
* goal_objective: objective
* c_u_onepick_0_: one_pick[0]
* c_u_onepick_1_: one_pick[1]
* c_u_inorder_1_0_: in_order[1,0]
* c_u_inorder_1_1_: in_order[1,1]
* c_u_inorder_1_2_: in_order[1,2]
* c_e_mixes_0_: mixes[0]
* c_e_mixes_1_: mixes[1]
* c_e_mixes_2_: mixes[2]
* c_e_mixes_3_: mixes[3]
* c_e_shares_0_0_: shares[0,0]
* c_e_shares_0_1_: shares[0,1]
* c_e_shares_0_2_: shares[0,2]
* c_e_shares_1_0_: shares[1,0]
* c_e_shares_1_1_: shares[1,1]
* c_e_shares_1_2_: shares[1,2]
* c_e_shares_2_0_: shares[2,0]
* c_e_shares_2_1_: shares[2,1]
* c_e_shares_2_2_: shares[2,2]
* c_e_shares_3_0_: shares[3,0]
* c_e_shares_3_1_: shares[3,1]
* c_e_shares_3_2_: shares[3,2]
* c_u_agrees_0_0_0_: agrees[0,0,0]
* c_u_agrees_0_0_1_: agrees[0,0,1]
* c_u_agrees_0_0_2_: agrees[0,0,2]
* c_u_agrees_0_1_0_: agrees[0,1,0]
* c_u_agrees_0_1_1_: agrees[0,1,1]
* c_u_agrees_0_1_2_: agrees[0,1,2]
* c_u_agrees_1_0_0_: agrees[1,0,0]
* c_u_agrees_1_0_1_: agrees[1,0,1]
* c_u_agrees_1_0_2_: agrees[1,0,2]
* c_u_agrees_1_1_0_: agrees[1,1,0]
* c_u_agrees_1_1_1_: agrees[1,1,1]
* c_u_agrees_1_1_2_: agrees[1,1,2]
* c_u_agrees_2_0_0_: agrees[2,0,0]
* c_u_agrees_2_0_1_: agrees[2,0,1]
* c_u_agrees_2_0_2_: agrees[2,0,2]
* c_u_agrees_2_1_0_: agrees[2,1,0]
* c_u_agrees_2_1_1_: agrees[2,1,1]
* c_u_agrees_2_1_2_: agrees[2,1,2]
* c_u_agrees_3_0_0_: agrees[3,0,0]
* c_u_agrees_3_0_1_: agrees[3,0,1]
* c_u_agrees_3_0_2_: agrees[3,0,2]
* c_u_agrees_3_1_0_: agrees[3,1,0]
* c_u_agrees_3_1_1_: agrees[3,1,1]
* c_u_agrees_3_1_2_: agrees[3,1,2]
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME thresholds-3-shattered-set FREE
ROWS
 N  goal_objective
 L  c_u_onepick_0_
 L  c_u_onepick_1_
 L  c_u_inorder_1_0_
 L  c_u_inorder_1_1_
 L  c_u_inorder_1_2_
 E  c_e_mixes_0_
 E  c_e_mixes_1_
 E  c_e_mixes_2_
 E  c_e_mixes_3_
 E  c_e_shares_0_0_
 E  c_e_shares_0_1_
 E  c_e_shares_0_2_
 E  c_e_shares_1_0_
 E  c_e_shares_1_1_
 E  c_e_shares_1_2_
 E  c_e_shares_2_0_
 E  c_e_shares_2_1_
 E  c_e_shares_2_2_
 E  c_e_shares_3_0_
 E  c_e_shares_3_1_
 E  c_e_shares_3_2_
 L  c_u_agrees_0_0_0_
 L  c_u_agrees_0_0_1_
 L  c_u_agrees_0_0_2_
 L  c_u_agrees_0_1_0_
 L  c_u_agrees_0_1_1_
 L  c_u_agrees_0_1_2_
 L  c_u_agrees_1_0_0_
 L  c_u_agrees_1_0_1_
 L  c_u_agrees_1_0_2_
 L  c_u_agrees_1_1_0_
 L  c_u_agrees_1_1_1_
 L  c_u_agrees_1_1_2_
 L  c_u_agrees_2_0_0_
 L  c_u_agrees_2_0_1_
 L  c_u_agrees_2_0_2_
 L  c_u_agrees_2_1_0_
 L  c_u_agrees_2_1_1_
 L  c_u_agrees_2_1_2_
 L  c_u_agrees_3_0_0_
 L  c_u_agrees_3_0_1_
 L  c_u_agrees_3_0_2_
 L  c_u_agrees_3_1_0_
 L  c_u_agrees_3_1_1_
 L  c_u_agrees_3_1_2_
COLUMNS
     v_pick_0_0 goal_objective -1
     v_pick_0_0 c_u_onepick_0_ 1
     v_pick_0_0 c_u_inorder_1_1_ -1
     v_pick_0_0 c_u_inorder_1_2_ -1
     v_pick_0_0 c_u_agrees_0_0_0_ 1
     v_pick_0_0 c_u_agrees_1_0_0_ 1
     v_pick_0_0 c_u_agrees_2_0_0_ 1
     v_pick_0_0 c_u_agrees_3_0_0_ 1
     v_pick_0_1 goal_objective -1
     v_pick_0_1 c_u_onepick_0_ 1
     v_pick_0_1 c_u_inorder_1_2_ -1
     v_pick_0_1 c_u_agrees_0_0_1_ 1
     v_pick_0_1 c_u_agrees_1_0_1_ 1
     v_pick_0_1 c_u_agrees_2_0_1_ 1
     v_pick_0_1 c_u_agrees_3_0_1_ 1
     v_pick_0_2 goal_objective -1
     v_pick_0_2 c_u_onepick_0_ 1
     v_pick_0_2 c_u_agrees_0_0_2_ 1
     v_pick_0_2 c_u_agrees_1_0_2_ 1
     v_pick_0_2 c_u_agrees_2_0_2_ 1
     v_pick_0_2 c_u_agrees_3_0_2_ 1
     v_pick_1_0 goal_objective -1
     v_pick_1_0 c_u_onepick_1_ 1
     v_pick_1_0 c_u_inorder_1_0_ 1
     v_pick_1_0 c_u_inorder_1_1_ 1
     v_pick_1_0 c_u_inorder_1_2_ 1
     v_pick_1_0 c_u_agrees_0_1_0_ 1
     v_pick_1_0 c_u_agrees_1_1_0_ 1
     v_pick_1_0 c_u_agrees_2_1_0_ 1
     v_pick_1_0 c_u_agrees_3_1_0_ 1
     v_pick_1_1 goal_objective -1
     v_pick_1_1 c_u_onepick_1_ 1
     v_pick_1_1 c_u_inorder_1_1_ 1
     v_pick_1_1 c_u_inorder_1_2_ 1
     v_pick_1_1 c_u_agrees_0_1_1_ 1
     v_pick_1_1 c_u_agrees_1_1_1_ 1
     v_pick_1_1 c_u_agrees_2_1_1_ 1
     v_pick_1_1 c_u_agrees_3_1_1_ 1
     v_pick_1_2 goal_objective -1
     v_pick_1_2 c_u_onepick_1_ 1
     v_pick_1_2 c_u_inorder_1_2_ 1
     v_pick_1_2 c_u_agrees_0_1_2_ 1
     v_pick_1_2 c_u_agrees_1_1_2_ 1
     v_pick_1_2 c_u_agrees_2_1_2_ 1
     v_pick_1_2 c_u_agrees_3_1_2_ 1
     v_mix_0_0 c_e_mixes_0_ 1
     v_mix_0_1 c_e_mixes_0_ 1
     v_mix_0_1 c_e_shares_0_0_ -1
     v_mix_0_2 c_e_mixes_0_ 1
     v_mix_0_2 c_e_shares_0_0_ -1
     v_mix_0_2 c_e_shares_0_1_ -1
     v_mix_0_3 c_e_mixes_0_ 1
     v_mix_0_3 c_e_shares_0_0_ -1
     v_mix_0_3 c_e_shares_0_1_ -1
     v_mix_0_3 c_e_shares_0_2_ -1
     v_mix_1_0 c_e_mixes_1_ 1
     v_mix_1_1 c_e_mixes_1_ 1
     v_mix_1_1 c_e_shares_1_0_ -1
     v_mix_1_2 c_e_mixes_1_ 1
     v_mix_1_2 c_e_shares_1_0_ -1
     v_mix_1_2 c_e_shares_1_1_ -1
     v_mix_1_3 c_e_mixes_1_ 1
     v_mix_1_3 c_e_shares_1_0_ -1
     v_mix_1_3 c_e_shares_1_1_ -1
     v_mix_1_3 c_e_shares_1_2_ -1
     v_mix_2_0 c_e_mixes_2_ 1
     v_mix_2_1 c_e_mixes_2_ 1
     v_mix_2_1 c_e_shares_2_0_ -1
     v_mix_2_2 c_e_mixes_2_ 1
     v_mix_2_2 c_e_shares_2_0_ -1
     v_mix_2_2 c_e_shares_2_1_ -1
     v_mix_2_3 c_e_mixes_2_ 1
     v_mix_2_3 c_e_shares_2_0_ -1
     v_mix_2_3 c_e_shares_2_1_ -1
     v_mix_2_3 c_e_shares_2_2_ -1
     v_mix_3_0 c_e_mixes_3_ 1
     v_mix_3_1 c_e_mixes_3_ 1
     v_mix_3_1 c_e_shares_3_0_ -1
     v_mix_3_2 c_e_mixes_3_ 1
     v_mix_3_2 c_e_shares_3_0_ -1
     v_mix_3_2 c_e_shares_3_1_ -1
     v_mix_3_3 c_e_mixes_3_ 1
     v_mix_3_3 c_e_shares_3_0_ -1
     v_mix_3_3 c_e_shares_3_1_ -1
     v_mix_3_3 c_e_shares_3_2_ -1
     v_share_0_0 c_e_shares_0_0_ 1
     v_share_0_0 c_u_agrees_0_0_0_ 1
     v_share_0_0 c_u_agrees_0_1_0_ 1
     v_share_0_1 c_e_shares_0_1_ 1
     v_share_0_1 c_u_agrees_0_0_1_ 1
     v_share_0_1 c_u_agrees_0_1_1_ 1
     v_share_0_2 c_e_shares_0_2_ 1
     v_share_0_2 c_u_agrees_0_0_2_ 1
     v_share_0_2 c_u_agrees_0_1_2_ 1
     v_share_1_0 c_e_shares_1_0_ 1
     v_share_1_0 c_u_agrees_1_0_0_ -1
     v_share_1_0 c_u_agrees_1_1_0_ 1
     v_share_1_1 c_e_shares_1_1_ 1
     v_share_1_1 c_u_agrees_1_0_1_ -1
     v_share_1_1 c_u_agrees_1_1_1_ 1
     v_share_1_2 c_e_shares_1_2_ 1
     v_share_1_2 c_u_agrees_1_0_2_ -1
     v_share_1_2 c_u_agrees_1_1_2_ 1
     v_share_2_0 c_e_shares_2_0_ 1
     v_share_2_0 c_u_agrees_2_0_0_ 1
     v_share_2_0 c_u_agrees_2_1_0_ -1
     v_share_2_1 c_e_shares_2_1_ 1
     v_share_2_1 c_u_agrees_2_0_1_ 1
     v_share_2_1 c_u_agrees_2_1_1_ -1
     v_share_2_2 c_e_shares_2_2_ 1
     v_share_2_2 c_u_agrees_2_0_2_ 1
     v_share_2_2 c_u_agrees_2_1_2_ -1
     v_share_3_0 c_e_shares_3_0_ 1
     v_share_3_0 c_u_agrees_3_0_0_ -1
     v_share_3_0 c_u_agrees_3_1_0_ -1
     v_share_3_1 c_e_shares_3_1_ 1
     v_share_3_1 c_u_agrees_3_0_1_ -1
     v_share_3_1 c_u_agrees_3_1_1_ -1
     v_share_3_2 c_e_shares_3_2_ 1
     v_share_3_2 c_u_agrees_3_0_2_ -1
     v_share_3_2 c_u_agrees_3_1_2_ -1
RHS
     RHS c_u_onepick_0_ 1
     RHS c_u_onepick_1_ 1
     RHS c_u_inorder_1_0_ 0
     RHS c_u_inorder_1_1_ 0
     RHS c_u_inorder_1_2_ 0
     RHS c_e_mixes_0_ 1
     RHS c_e_mixes_1_ 1
     RHS c_e_mixes_2_ 1
     RHS c_e_mixes_3_ 1
     RHS c_e_shares_0_0_ 0
     RHS c_e_shares_0_1_ 0
     RHS c_e_shares_0_2_ 0
     RHS c_e_shares_1_0_ 0
     RHS c_e_shares_1_1_ 0
     RHS c_e_shares_1_2_ 0
     RHS c_e_shares_2_0_ 0
     RHS c_e_shares_2_1_ 0
     RHS c_e_shares_2_2_ 0
     RHS c_e_shares_3_0_ 0
     RHS c_e_shares_3_1_ 0
     RHS c_e_shares_3_2_ 0
     RHS c_u_agrees_0_0_0_ 1
     RHS c_u_agrees_0_0_1_ 1
     RHS c_u_agrees_0_0_2_ 1
     RHS c_u_agrees_0_1_0_ 1
     RHS c_u_agrees_0_1_1_ 1
     RHS c_u_agrees_0_1_2_ 1
     RHS c_u_agrees_1_0_0_ 0
     RHS c_u_agrees_1_0_1_ 0
     RHS c_u_agrees_1_0_2_ 0
     RHS c_u_agrees_1_1_0_ 1
     RHS c_u_agrees_1_1_1_ 1
     RHS c_u_agrees_1_1_2_ 1
     RHS c_u_agrees_2_0_0_ 1
     RHS c_u_agrees_2_0_1_ 1
     RHS c_u_agrees_2_0_2_ 1
     RHS c_u_agrees_2_1_0_ 0
     RHS c_u_agrees_2_1_1_ 0
     RHS c_u_agrees_2_1_2_ 0
     RHS c_u_agrees_3_0_0_ 0
     RHS c_u_agrees_3_0_1_ 0
     RHS c_u_agrees_3_0_2_ 0
     RHS c_u_agrees_3_1_0_ 0
     RHS c_u_agrees_3_1_1_ 0
     RHS c_u_agrees_3_1_2_ 0
BOUNDS
 BV BOUND v_pick_0_0
 BV BOUND v_pick_0_1
 BV BOUND v_pick_0_2
 BV BOUND v_pick_1_0
 BV BOUND v_pick_1_1
 BV BOUND v_pick_1_2
 LO BOUND v_mix_0_0 0
 UP BOUND v_mix_0_0 1
 LO BOUND v_mix_0_1 0
 UP BOUND v_mix_0_1 1
 LO BOUND v_mix_0_2 0
 UP BOUND v_mix_0_2 1
 LO BOUND v_mix_0_3 0
 UP BOUND v_mix_0_3 1
 LO BOUND v_mix_1_0 0
 UP BOUND v_mix_1_0 1
 LO BOUND v_mix_1_1 0
 UP BOUND v_mix_1_1 1
 LO BOUND v_mix_1_2 0
 UP BOUND v_mix_1_2 1
 LO BOUND v_mix_1_3 0
 UP BOUND v_mix_1_3 1
 LO BOUND v_mix_2_0 0
 UP BOUND v_mix_2_0 1
 LO BOUND v_mix_2_1 0
 UP BOUND v_mix_2_1 1
 LO BOUND v_mix_2_2 0
 UP BOUND v_mix_2_2 1
 LO BOUND v_mix_2_3 0
 UP BOUND v_mix_2_3 1
 LO BOUND v_mix_3_0 0
 UP BOUND v_mix_3_0 1
 LO BOUND v_mix_3_1 0
 UP BOUND v_mix_3_1 1
 LO BOUND v_mix_3_2 0
 UP BOUND v_mix_3_2 1
 LO BOUND v_mix_3_3 0
 UP BOUND v_mix_3_3 1
 LO BOUND v_share_0_0 0
 UP BOUND v_share_0_0 1
 LO BOUND v_share_0_1 0
 UP BOUND v_share_0_1 1
 LO BOUND v_share_0_2 0
 UP BOUND v_share_0_2 1
 LO BOUND v_share_1_0 0
 UP BOUND v_share_1_0 1
 LO BOUND v_share_1_1 0
 UP BOUND v_share_1_1 1
 LO BOUND v_share_1_2 0
 UP BOUND v_share_1_2 1
 LO BOUND v_share_2_0 0
 UP BOUND v_share_2_0 1
 LO BOUND v_share_2_1 0
 UP BOUND v_share_2_1 1
 LO BOUND v_share_2_2 0
 UP BOUND v_share_2_2 1
 LO BOUND v_share_3_0 0
 UP BOUND v_share_3_0 1
 LO BOUND v_share_3_1 0
 UP BOUND v_share_3_1 1
 LO BOUND v_share_3_2 0
 UP BOUND v_share_3_2 1
ENDATA
