\ nearest-neighbor. It minimizes the number of rows in the lesson.
\ goal_objective: objective
\ v_show_0: show state 0
\ v_show_1: show state 1
\ v_show_2: show state 2
\ v_show_3: show state 3
\ v_show_4: show state 4
\ v_show_5: show state 5
\ c_l_rows_0_: rows[0]
\ c_l_rows_1_: rows[1]
\ c_l_rows_2_: rows[2]
\ c_l_rows_3_: rows[3]
\ c_l_rows_4_: rows[4]
\ c_l_rows_5_: rows[5]
\ c_l_rows_6_: rows[6]
\ c_l_rows_7_: rows[7]
\ c_l_rows_8_: rows[8]
\ c_l_rows_9_: rows[9]
\* Source Pyomo model name=stripes-3-nearest-neighbor *\

min 
goal_objective:
+1.0 v_show_0
+1.0 v_show_1
+1.0 v_show_2
+1.0 v_show_3
+1.0 v_show_4
+1.0 v_show_5

s.t.

c_l_rows_0_:
+1 v_show_0
+1 v_show_1
+1 v_show_4
+1 v_show_5
>= 1.0

c_l_rows_1_:
+1 v_show_0
+1 v_show_1
-1.0 v_show_2
>= 0.0

c_l_rows_2_:
+1 v_show_0
+1 v_show_1
-1.0 v_show_3
>= 0.0

c_l_rows_3_:
+1 v_show_1
-1.0 v_show_2
>= 0.0

c_l_rows_4_:
+1 v_show_2
+1 v_show_3
>= 1.0

c_l_rows_5_:
-1.0 v_show_1
+1 v_show_2
>= 0.0

c_l_rows_6_:
+1 v_show_3
-1.0 v_show_4
>= 0.0

c_l_rows_7_:
-1.0 v_show_2
+1 v_show_4
+1 v_show_5
>= 0.0

c_l_rows_8_:
-1.0 v_show_3
+1 v_show_4
>= 0.0

c_l_rows_9_:
-1.0 v_show_3
+1 v_show_4
+1 v_show_5
>= 0.0

bounds
   0 <= v_show_0 <= 1
   0 <= v_show_1 <= 1
   0 <= v_show_2 <= 1
   0 <= v_show_3 <= 1
   0 <= v_show_4 <= 1
   0 <= v_show_5 <= 1
binary
  v_show_0
  v_show_1
  v_show_2
  v_show_3
  v_show_4
  v_show_5
end
