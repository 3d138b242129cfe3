* shattered-set. The optimum is the VC dimension.
* The objective is negated: this file minimizes.
* v_pick_n1: element 0 of the set is 1
* v_pick_n2: element 0 of the set is 2
* v_pick_n3: element 0 of the set is 3
* v_pick_n4: element 1 of the set is 1
* v_pick_n5: element 1 of the set is 2
* v_pick_n6: element 1 of the set is 3
* v_mix_n1: pattern 0 comes from 0
* v_mix_n2: pattern 0 comes from 1
* v_mix_n3: pattern 0 comes from 2
* v_mix_n4: pattern 0 comes from 3
* v_mix_n5: pattern 1 comes from 0
* v_mix_n6: pattern 1 comes from 1
* v_mix_n7: pattern 1 comes from 2
* v_mix_n8: pattern 1 comes from 3
* v_mix_n9: pattern 10 comes from 0
* v_mix_n10: pattern 10 comes from 1
* v_mix_n11: pattern 10 comes from 2
* v_mix_n12: pattern 10 comes from 3
* v_mix_n13: pattern 11 comes from 0
* v_mix_n14: pattern 11 comes from 1
* v_mix_n15: pattern 11 comes from 2
* v_mix_n16: pattern 11 comes from 3
* v_share_n1: share[0,0]
* v_share_n2: share[0,1]
* v_share_n3: share[0,2]
* v_share_n4: share[1,0]
* v_share_n5: share[1,1]
* v_share_n6: share[1,2]
* v_share_n7: share[2,0]
* v_share_n8: share[2,1]
* v_share_n9: share[2,2]
* v_share_n10: share[3,0]
* v_share_n11: share[3,1]
* v_share_n12: share[3,2]
* goal_objective_n1: objective
* c_u_onepick_0_: one_pick[0]
* c_u_onepick_1_: one_pick[1]
* c_u_inorder_n1_: in_order[1,0]
* c_u_inorder_n2_: in_order[1,1]
* c_u_inorder_n3_: in_order[1,2]
* c_e_mixes_0_: mixes[0]
* c_e_mixes_1_: mixes[1]
* c_e_mixes_2_: mixes[2]
* c_e_mixes_3_: mixes[3]
* c_e_shares_n1_: shares[0,0]
* c_e_shares_n2_: shares[0,1]
* c_e_shares_n3_: shares[0,2]
* c_e_shares_n4_: shares[1,0]
* c_e_shares_n5_: shares[1,1]
* c_e_shares_n6_: shares[1,2]
* c_e_shares_n7_: shares[2,0]
* c_e_shares_n8_: shares[2,1]
* c_e_shares_n9_: shares[2,2]
* c_e_shares_n10_: shares[3,0]
* c_e_shares_n11_: shares[3,1]
* c_e_shares_n12_: shares[3,2]
* c_u_agrees_n1_: agrees[0,0,0]
* c_u_agrees_n2_: agrees[0,0,1]
* c_u_agrees_n3_: agrees[0,0,2]
* c_u_agrees_n4_: agrees[0,1,0]
* c_u_agrees_n5_: agrees[0,1,1]
* c_u_agrees_n6_: agrees[0,1,2]
* c_u_agrees_n7_: agrees[1,0,0]
* c_u_agrees_n8_: agrees[1,0,1]
* c_u_agrees_n9_: agrees[1,0,2]
* c_u_agrees_n10_: agrees[1,1,0]
* c_u_agrees_n11_: agrees[1,1,1]
* c_u_agrees_n12_: agrees[1,1,2]
* c_u_agrees_n13_: agrees[2,0,0]
* c_u_agrees_n14_: agrees[2,0,1]
* c_u_agrees_n15_: agrees[2,0,2]
* c_u_agrees_n16_: agrees[2,1,0]
* c_u_agrees_n17_: agrees[2,1,1]
* c_u_agrees_n18_: agrees[2,1,2]
* c_u_agrees_n19_: agrees[3,0,0]
* c_u_agrees_n20_: agrees[3,0,1]
* c_u_agrees_n21_: agrees[3,0,2]
* c_u_agrees_n22_: agrees[3,1,0]
* c_u_agrees_n23_: agrees[3,1,1]
* c_u_agrees_n24_: agrees[3,1,2]
* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME teachopt FREE
ROWS
 N  goal_objective_n1
 L  c_u_onepick_0_
 L  c_u_onepick_1_
 L  c_u_inorder_n1_
 L  c_u_inorder_n2_
 L  c_u_inorder_n3_
 E  c_e_mixes_0_
 E  c_e_mixes_1_
 E  c_e_mixes_2_
 E  c_e_mixes_3_
 E  c_e_shares_n1_
 E  c_e_shares_n2_
 E  c_e_shares_n3_
 E  c_e_shares_n4_
 E  c_e_shares_n5_
 E  c_e_shares_n6_
 E  c_e_shares_n7_
 E  c_e_shares_n8_
 E  c_e_shares_n9_
 E  c_e_shares_n10_
 E  c_e_shares_n11_
 E  c_e_shares_n12_
 L  c_u_agrees_n1_
 L  c_u_agrees_n2_
 L  c_u_agrees_n3_
 L  c_u_agrees_n4_
 L  c_u_agrees_n5_
 L  c_u_agrees_n6_
 L  c_u_agrees_n7_
 L  c_u_agrees_n8_
 L  c_u_agrees_n9_
 L  c_u_agrees_n10_
 L  c_u_agrees_n11_
 L  c_u_agrees_n12_
 L  c_u_agrees_n13_
 L  c_u_agrees_n14_
 L  c_u_agrees_n15_
 L  c_u_agrees_n16_
 L  c_u_agrees_n17_
 L  c_u_agrees_n18_
 L  c_u_agrees_n19_
 L  c_u_agrees_n20_
 L  c_u_agrees_n21_
 L  c_u_agrees_n22_
 L  c_u_agrees_n23_
 L  c_u_agrees_n24_
COLUMNS
     v_pick_n1 goal_objective_n1 -1
     v_pick_n1 c_u_onepick_0_ 1
     v_pick_n1 c_u_inorder_n2_ -1
     v_pick_n1 c_u_inorder_n3_ -1
     v_pick_n1 c_u_agrees_n1_ 1
     v_pick_n1 c_u_agrees_n7_ 1
     v_pick_n1 c_u_agrees_n13_ 1
     v_pick_n1 c_u_agrees_n19_ 1
     v_pick_n2 goal_objective_n1 -1
     v_pick_n2 c_u_onepick_0_ 1
     v_pick_n2 c_u_inorder_n3_ -1
     v_pick_n2 c_u_agrees_n2_ 1
     v_pick_n2 c_u_agrees_n8_ 1
     v_pick_n2 c_u_agrees_n14_ 1
     v_pick_n2 c_u_agrees_n20_ 1
     v_pick_n3 goal_objective_n1 -1
     v_pick_n3 c_u_onepick_0_ 1
     v_pick_n3 c_u_agrees_n3_ 1
     v_pick_n3 c_u_agrees_n9_ 1
     v_pick_n3 c_u_agrees_n15_ 1
     v_pick_n3 c_u_agrees_n21_ 1
     v_pick_n4 goal_objective_n1 -1
     v_pick_n4 c_u_onepick_1_ 1
     v_pick_n4 c_u_inorder_n1_ 1
     v_pick_n4 c_u_inorder_n2_ 1
     v_pick_n4 c_u_inorder_n3_ 1
     v_pick_n4 c_u_agrees_n4_ 1
     v_pick_n4 c_u_agrees_n10_ 1
     v_pick_n4 c_u_agrees_n16_ 1
     v_pick_n4 c_u_agrees_n22_ 1
     v_pick_n5 goal_objective_n1 -1
     v_pick_n5 c_u_onepick_1_ 1
     v_pick_n5 c_u_inorder_n2_ 1
     v_pick_n5 c_u_inorder_n3_ 1
     v_pick_n5 c_u_agrees_n5_ 1
     v_pick_n5 c_u_agrees_n11_ 1
     v_pick_n5 c_u_agrees_n17_ 1
     v_pick_n5 c_u_agrees_n23_ 1
     v_pick_n6 goal_objective_n1 -1
     v_pick_n6 c_u_onepick_1_ 1
     v_pick_n6 c_u_inorder_n3_ 1
     v_pick_n6 c_u_agrees_n6_ 1
     v_pick_n6 c_u_agrees_n12_ 1
     v_pick_n6 c_u_agrees_n18_ 1
     v_pick_n6 c_u_agrees_n24_ 1
     v_mix_n1 c_e_mixes_0_ 1
     v_mix_n2 c_e_mixes_0_ 1
     v_mix_n2 c_e_shares_n1_ -1
     v_mix_n3 c_e_mixes_0_ 1
     v_mix_n3 c_e_shares_n1_ -1
     v_mix_n3 c_e_shares_n2_ -1
     v_mix_n4 c_e_mixes_0_ 1
     v_mix_n4 c_e_shares_n1_ -1
     v_mix_n4 c_e_shares_n2_ -1
     v_mix_n4 c_e_shares_n3_ -1
     v_mix_n5 c_e_mixes_1_ 1
     v_mix_n6 c_e_mixes_1_ 1
     v_mix_n6 c_e_shares_n4_ -1
     v_mix_n7 c_e_mixes_1_ 1
     v_mix_n7 c_e_shares_n4_ -1
     v_mix_n7 c_e_shares_n5_ -1
     v_mix_n8 c_e_mixes_1_ 1
     v_mix_n8 c_e_shares_n4_ -1
     v_mix_n8 c_e_shares_n5_ -1
     v_mix_n8 c_e_shares_n6_ -1
     v_mix_n9 c_e_mixes_2_ 1
     v_mix_n10 c_e_mixes_2_ 1
     v_mix_n10 c_e_shares_n7_ -1
     v_mix_n11 c_e_mixes_2_ 1
     v_mix_n11 c_e_shares_n7_ -1
     v_mix_n11 c_e_shares_n8_ -1
     v_mix_n12 c_e_mixes_2_ 1
     v_mix_n12 c_e_shares_n7_ -1
     v_mix_n12 c_e_shares_n8_ -1
     v_mix_n12 c_e_shares_n9_ -1
     v_mix_n13 c_e_mixes_3_ 1
     v_mix_n14 c_e_mixes_3_ 1
     v_mix_n14 c_e_shares_n10_ -1
     v_mix_n15 c_e_mixes_3_ 1
     v_mix_n15 c_e_shares_n10_ -1
     v_mix_n15 c_e_shares_n11_ -1
     v_mix_n16 c_e_mixes_3_ 1
     v_mix_n16 c_e_shares_n10_ -1
     v_mix_n16 c_e_shares_n11_ -1
     v_mix_n16 c_e_shares_n12_ -1
     v_share_n1 c_e_shares_n1_ 1
     v_share_n1 c_u_agrees_n1_ 1
     v_share_n1 c_u_agrees_n4_ 1
     v_share_n2 c_e_shares_n2_ 1
     v_share_n2 c_u_agrees_n2_ 1
     v_share_n2 c_u_agrees_n5_ 1
     v_share_n3 c_e_shares_n3_ 1
     v_share_n3 c_u_agrees_n3_ 1
     v_share_n3 c_u_agrees_n6_ 1
     v_share_n4 c_e_shares_n4_ 1
     v_share_n4 c_u_agrees_n7_ -1
     v_share_n4 c_u_agrees_n10_ 1
     v_share_n5 c_e_shares_n5_ 1
     v_share_n5 c_u_agrees_n8_ -1
     v_share_n5 c_u_agrees_n11_ 1
     v_share_n6 c_e_shares_n6_ 1
     v_share_n6 c_u_agrees_n9_ -1
     v_share_n6 c_u_agrees_n12_ 1
     v_share_n7 c_e_shares_n7_ 1
     v_share_n7 c_u_agrees_n13_ 1
     v_share_n7 c_u_agrees_n16_ -1
     v_share_n8 c_e_shares_n8_ 1
     v_share_n8 c_u_agrees_n14_ 1
     v_share_n8 c_u_agrees_n17_ -1
     v_share_n9 c_e_shares_n9_ 1
     v_share_n9 c_u_agrees_n15_ 1
     v_share_n9 c_u_agrees_n18_ -1
     v_share_n10 c_e_shares_n10_ 1
     v_share_n10 c_u_agrees_n19_ -1
     v_share_n10 c_u_agrees_n22_ -1
     v_share_n11 c_e_shares_n11_ 1
     v_share_n11 c_u_agrees_n20_ -1
     v_share_n11 c_u_agrees_n23_ -1
     v_share_n12 c_e_shares_n12_ 1
     v_share_n12 c_u_agrees_n21_ -1
     v_share_n12 c_u_agrees_n24_ -1
RHS
     RHS c_u_onepick_0_ 1
     RHS c_u_onepick_1_ 1
     RHS c_u_inorder_n1_ 0
     RHS c_u_inorder_n2_ 0
     RHS c_u_inorder_n3_ 0
     RHS c_e_mixes_0_ 1
     RHS c_e_mixes_1_ 1
     RHS c_e_mixes_2_ 1
     RHS c_e_mixes_3_ 1
     RHS c_e_shares_n1_ 0
     RHS c_e_shares_n2_ 0
     RHS c_e_shares_n3_ 0
     RHS c_e_shares_n4_ 0
     RHS c_e_shares_n5_ 0
     RHS c_e_shares_n6_ 0
     RHS c_e_shares_n7_ 0
     RHS c_e_shares_n8_ 0
     RHS c_e_shares_n9_ 0
     RHS c_e_shares_n10_ 0
     RHS c_e_shares_n11_ 0
     RHS c_e_shares_n12_ 0
     RHS c_u_agrees_n1_ 1
     RHS c_u_agrees_n2_ 1
     RHS c_u_agrees_n3_ 1
     RHS c_u_agrees_n4_ 1
     RHS c_u_agrees_n5_ 1
     RHS c_u_agrees_n6_ 1
     RHS c_u_agrees_n7_ 0
     RHS c_u_agrees_n8_ 0
     RHS c_u_agrees_n9_ 0
     RHS c_u_agrees_n10_ 1
     RHS c_u_agrees_n11_ 1
     RHS c_u_agrees_n12_ 1
     RHS c_u_agrees_n13_ 1
     RHS c_u_agrees_n14_ 1
     RHS c_u_agrees_n15_ 1
     RHS c_u_agrees_n16_ 0
     RHS c_u_agrees_n17_ 0
     RHS c_u_agrees_n18_ 0
     RHS c_u_agrees_n19_ 0
     RHS c_u_agrees_n20_ 0
     RHS c_u_agrees_n21_ 0
     RHS c_u_agrees_n22_ 0
     RHS c_u_agrees_n23_ 0
     RHS c_u_agrees_n24_ 0
BOUNDS
 BV BOUND v_pick_n1
 BV BOUND v_pick_n2
 BV BOUND v_pick_n3
 BV BOUND v_pick_n4
 BV BOUND v_pick_n5
 BV BOUND v_pick_n6
 LO BOUND v_mix_n1 0
 UP BOUND v_mix_n1 1
 LO BOUND v_mix_n2 0
 UP BOUND v_mix_n2 1
 LO BOUND v_mix_n3 0
 UP BOUND v_mix_n3 1
 LO BOUND v_mix_n4 0
 UP BOUND v_mix_n4 1
 LO BOUND v_mix_n5 0
 UP BOUND v_mix_n5 1
 LO BOUND v_mix_n6 0
 UP BOUND v_mix_n6 1
 LO BOUND v_mix_n7 0
 UP BOUND v_mix_n7 1
 LO BOUND v_mix_n8 0
 UP BOUND v_mix_n8 1
 LO BOUND v_mix_n9 0
 UP BOUND v_mix_n9 1
 LO BOUND v_mix_n10 0
 UP BOUND v_mix_n10 1
 LO BOUND v_mix_n11 0
 UP BOUND v_mix_n11 1
 LO BOUND v_mix_n12 0
 UP BOUND v_mix_n12 1
 LO BOUND v_mix_n13 0
 UP BOUND v_mix_n13 1
 LO BOUND v_mix_n14 0
 UP BOUND v_mix_n14 1
 LO BOUND v_mix_n15 0
 UP BOUND v_mix_n15 1
 LO BOUND v_mix_n16 0
 UP BOUND v_mix_n16 1
 LO BOUND v_share_n1 0
 UP BOUND v_share_n1 1
 LO BOUND v_share_n2 0
 UP BOUND v_share_n2 1
 LO BOUND v_share_n3 0
 UP BOUND v_share_n3 1
 LO BOUND v_share_n4 0
 UP BOUND v_share_n4 1
 LO BOUND v_share_n5 0
 UP BOUND v_share_n5 1
 LO BOUND v_share_n6 0
 UP BOUND v_share_n6 1
 LO BOUND v_share_n7 0
 UP BOUND v_share_n7 1
 LO BOUND v_share_n8 0
 UP BOUND v_share_n8 1
 LO BOUND v_share_n9 0
 UP BOUND v_share_n9 1
 LO BOUND v_share_n10 0
 UP BOUND v_share_n10 1
 LO BOUND v_share_n11 0
 UP BOUND v_share_n11 1
 LO BOUND v_share_n12 0
 UP BOUND v_share_n12 1
ENDATA
